/*
 * What tracking adds to the steps of a refresh. All of it runs as the hierarchy's owner, and all
 * but the plan under one snapshot. Only the three functions at the end write anything.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_INCREMENTAL_REFRESH_H
#define HIERROLL_STORED_INCREMENTAL_INCREMENTAL_REFRESH_H

#include "stored/incremental/backlog.h"
#include "stored/incremental/delta.h"
#include "stored/totals.h"

typedef struct IncrementalPlan
{
	const RefreshPlan *plan; /* with the private series of the states */
	List *watches;
	const Fingerprint *fingerprint;
	List *states; /* a MeasureState for each measure; none if the fingerprint has a full_reason */
	bool has_unlisted_triggers; /* some trigger is intact, but has not been logging */

	/* What track_changes would mend, as a clause. It is NULL if refreshes would stay full anyway.
	 */
	const char *damage;
} IncrementalPlan;

/* This takes the fingerprint, so it must come before the snapshot. */
extern const IncrementalPlan *incremental_plan_make(const RefreshPlan *plan);

/*
 * Decides whether the backlog tells all that has changed, and if so returns deltas for
 * deltas_compute to fill in. Otherwise the result has the reason. It nets the backlog's changes,
 * which can be done once.
 */
extern Deltas *incremental_judge(const IncrementalPlan *incremental, Backlog *backlog);

/* Returns the baseline for tables that a full refresh has just written, but for unlogged_before. */
extern Baseline incremental_new_baseline(const IncrementalPlan *incremental,
										 const FullTotals *totals);

/* Deletes the backlog's entries from the log. Returns the next baseline's unlogged_before. */
extern uint64 incremental_consume_log(const IncrementalPlan *incremental, const Backlog *backlog);

/*
 * Our writes to the node table may have changed facts, as by a cascade. Call this once the snapshot
 * sees them. It returns whether any source has changed so, and all facts must then be read.
 */
extern bool incremental_forget_own_changes(const IncrementalPlan *incremental);

/* Comes after the tables are written. It also deletes what their own triggers have logged, and puts
 * lost triggers back, which blocks the writers of their tables. So little should follow it. */
extern void incremental_leave_baseline(const IncrementalPlan *incremental,
									   const Baseline *baseline);

#endif
