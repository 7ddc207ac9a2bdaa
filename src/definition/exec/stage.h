/*
 * Cuts the selects into statements, and runs them. A select is part of its reader's statement,
 * unless it is a stage: one whose rows are computed once and kept for later statements.
 */
#ifndef HIERROLL_DEFINITION_EXEC_STAGE_H
#define HIERROLL_DEFINITION_EXEC_STAGE_H

#include "definition/bind/bind.h"
#include "pg/guc.h"

typedef struct Stages
{
	const Binding *binding;
	List *selects; /* the stages, in order */
	int done;
	int most_stores; /* that are held at once, and so share work_mem */
} Stages;

typedef struct Statement
{
	Select *select;
	const char *sql;
	QueryInputs inputs;
	List *stages; /* those that it reads */
	GucScope settings;
	ErrorContextCallback context;
} Statement;

/* `results` are selects that no other reads. Only what they need is computed. */
extern Stages *stages_plan(const Binding *binding, List *results);

/* The next stage that must be run before the result, or NULL. */
extern Select *stages_next(Stages *stages, const Select *result);

/* One statement. With `whole` it has the stages in it too, and can be run by itself. */
extern char *statement_sql(Select *select, bool whole);

/* Runs the stages before a result. Run its SQL, under the active snapshot, and then end it. */
extern Statement *statement_begin(Stages *stages, Select *result);
extern void statement_end(Statement *statement);

/* Does all that, and leaves the rows in the result. */
extern void stages_store(Stages *stages, Select *result);

#endif
