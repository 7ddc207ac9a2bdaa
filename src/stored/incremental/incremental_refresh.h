/*
 * What tracking adds to the steps of a refresh. All of it runs as the hierarchy's owner, and all
 * but the plan under one snapshot. It writes nothing: see log_upkeep.h for that.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_INCREMENTAL_REFRESH_H
#define HIERROLL_STORED_INCREMENTAL_INCREMENTAL_REFRESH_H

#include "stored/incremental/log/backlog.h"
#include "stored/incremental/measures/delta.h"
#include "stored/totals.h"

typedef struct IncrementalPlan
{
	const RefreshPlan *plan; /* with the private series of the states */
	List *watches;
	const Fingerprint *fingerprint;
	List *states; /* a MeasureState for each measure; none if the fingerprint has a full_reason */
	List *unlisted_triggers;   /* the OIDs of those that are intact, but have not been logging */
	bool lists_other_triggers; /* some are listed that the fingerprint lacks */

	/* What track_changes would mend, as a clause. NULL if refreshes would stay full anyway. */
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

/* How many changed rows of a table are worth following, to go by what a rollup has read. */
extern int64 incremental_change_limit(const FullTotals *totals);

/* Returns the limit and the scales for tables that a full refresh has just written. */
extern Baseline incremental_new_baseline(const IncrementalPlan *incremental,
										 const FullTotals *totals);

/* Returns those of the backlog's baseline, with the scales in the order of the plan's measures. */
extern Baseline incremental_kept_baseline(const IncrementalPlan *incremental,
										  const Backlog *backlog);

#endif
