/* Writes one executable's rows to its target. Each of these passes is one writeback. */
#ifndef HIERROLL_PIPELINE_RUN_PASS_H
#define HIERROLL_PIPELINE_RUN_PASS_H

#include "pipeline/rows/pipeline_rows.h"

/* What a run has done with an executable's rows. The arrays go by row number. */
typedef struct Outcome
{
	ExecutableRows *rows;
	WriteCounts counts;
	uint64 unresolved; /* references that were left NULL */
	bool *is_pending;  /* a postponed reference of the row awaits its parent */
	bool *was_same;	   /* the first pass counted the row as unchanged */
	bool has_pending;
} Outcome;

/* These are steps for run_step, and their argument is an Outcome. */

/* Does the executable's action, and leaves a postponed reference open if its parent is missing. */
extern void write_taken_rows(void *argument);

/* Fills in the references that were left open. */
extern void fill_postponed(void *argument);

/* Sets a delete's postponed references to NULL, since a loop has their parents deleted first. */
extern void empty_postponed(void *argument);

#endif
