/*
 * The memory of which source row became which target row, for executables without a matching field.
 *
 * A validation or run reads the pairs of pair_table.h whose target row is still there into a store.
 * If it is in doubt whether that row is the copy (see copy_marks.h), the user must set is_copy.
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
	RowStore *added;	/* those of them that this run has made, and the table still lacks */
	bool has_old_pairs; /* some pair of an earlier run holds */
	bool has_lost_rows; /* some pair's copy is gone */
} Remembered;

/* Keeps others from replacing a copy during the run. It must come before the run's snapshot. */
extern void lock_remembered_targets(const PipelinePlan *plan);

/* Sets `remembered`. This is a step, whose argument is an ExecutableRows. It writes nothing. */
extern void read_remembered(void *argument);

/* Removes the pairs that no longer hold. This step must come before any row takes up a free id. */
extern void forget_lost_rows(void *argument);

/* Adds pairs, from a store that has the columns of `rows`, to `rows` and `added`. */
extern void remember_rows(const ExecutableRows *rows, RowStore *pairs);

/* Writes the pairs to the table. This comes last, since any write's triggers may change a copy. */
extern void save_remembered(const PipelineRows *pipeline_rows);

#endif
