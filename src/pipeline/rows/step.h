/*
 * Does one step of work on an executable. A run raises the step's problems, and a validation lists
 * them.
 */
#ifndef HIERROLL_PIPELINE_ROWS_STEP_H
#define HIERROLL_PIPELINE_ROWS_STEP_H

#include "pg/compat.h"
#include "pipeline/rows/pipeline_rows.h"

/* Returns false if the step raised an error, which only a validation survives. */
extern bool run_step(ExecutableRows *rows, void (*step)(void *), void *argument);

/* Raises the problem in a run, and lists it in a validation. */
extern void raise_or_list(ExecutableRows *rows, int code, char *problem, const char *hint);

/* Lists a problem that only a validation looks for. */
extern void list_problem(ExecutableRows *rows, char *problem);

/* Ends a step of a validation that needs the rows of an executable that has failed. */
extern NORETURN void refuse_unread(const Executable *executable);

/* Returns "1 source row", "2 source rows" and so on. */
extern char *count_text(int64 count);

/* Returns an error as a validation shows it, or NULL for no error. */
extern char *problem_text(const ErrorData *error);

#endif
