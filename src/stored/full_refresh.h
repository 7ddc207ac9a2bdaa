/*
 * A refresh that reads all the sources. It writes the node table before it reads the facts, so a
 * measure that depends on that table, in whatever way, is current too.
 */
#ifndef HIERROLL_STORED_FULL_REFRESH_H
#define HIERROLL_STORED_FULL_REFRESH_H

#include "stored/totals.h"

typedef struct FullRefresh
{
	const RefreshPlan *plan;
	bool was_requested; /* then a foreign table may have become empty */
	bool keeps_nodes;	/* the node table is current already */

	/* This may be NULL. It is called when the snapshot has come to see the refresh's writes. */
	void (*on_own_writes)(void *argument);
	void *argument;

	/* The results. */
	const FullTotals *totals;
	Findings findings;
	int64 rows_written;
} FullRefresh;

/* Computes, compares and writes, under the active snapshot. */
extern void full_refresh_run(FullRefresh *refresh);

#endif
