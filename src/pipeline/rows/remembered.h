/*
 * The memory of which source row became which target row, for executables without a matching field.
 *
 * It is an ordinary table of the pipeline's owner, since it tells of the data and must be dumped.
 * Its rows name both tables, so a pipeline that is pointed elsewhere finds none of them. Ids are
 * kept as text. A validation or run reads the pairs whose target row is still there into a store.
 */
#ifndef HIERROLL_PIPELINE_ROWS_REMEMBERED_H
#define HIERROLL_PIPELINE_ROWS_REMEMBERED_H

#include "pipeline/rows/row_query.h"

#define REMEMBERED_ID "hierroll_source_id"

/* Executables with the same source and target share one. */
typedef struct Remembered
{
	const char *source; /* the table and its id, as the memory names them */
	const char *target;
	RowStore *rows;		/* REMEMBERED_ID, and then the target's id under its columns' names */
	uint64 deleted;		/* pairs whose target row is gone */
	bool has_restarted; /* the target gives out its ids anew, so no pair holds */
} Remembered;

/* Returns the SQL for the text of the source row's id. */
extern char *source_id_text(const RowQuery *query);

/* Sets `remembered`. This is a step, whose argument is an ExecutableRows. It writes nothing. */
extern void read_remembered(void *argument);

/* Removes the pairs that no longer hold. This step must come before any row takes up a free id. */
extern void forget_lost_rows(void *argument);

/* Adds pairs, from a store that has the columns of `rows`, to both that store and the table. */
extern void remember_rows(const ExecutableRows *rows, RowStore *pairs);

#endif
