/* Brings the stored tables up to date from a backlog, and recalculates what it cannot follow. */
#ifndef HIERROLL_STORED_INCREMENTAL_CATCH_UP_H
#define HIERROLL_STORED_INCREMENTAL_CATCH_UP_H

#include "stored/incremental/incremental_refresh.h"

typedef struct CatchUp
{
	/* Why everything must be recalculated, or NULL. If it is set, only rows_written is too. */
	const char *full_reason;
	int64 rows_written;

	const char *reason; /* why some measure or the node table was recalculated, or NULL */
	Findings findings;
	Baseline baseline; /* the next one's limit and scales */
	int64 nodes;	   /* that were read */
	int64 facts;
} CatchUp;

/* Computes, compares and writes, under the active snapshot. It frees the backlog's rows. */
extern CatchUp catch_up(const IncrementalPlan *incremental, Backlog *backlog);

#endif
