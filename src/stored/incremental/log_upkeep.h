/* What a refresh writes to the change log. It runs as the owner, under the refresh's snapshot. */
#ifndef HIERROLL_STORED_INCREMENTAL_LOG_UPKEEP_H
#define HIERROLL_STORED_INCREMENTAL_LOG_UPKEEP_H

#include "stored/incremental/incremental_refresh.h"

/* Deletes the backlog's entries from the log. Returns the next baseline's unlogged writers. */
extern UnloggedWriters incremental_consume_log(const IncrementalPlan *incremental,
											   const Backlog *backlog, bool snapshot_precedes_plan);

/*
 * Our writes to the node table may have changed facts, as by a cascade. Call this once the snapshot
 * sees them. It returns whether any source has changed so, and all facts must then be read.
 */
extern bool incremental_forget_own_changes(const IncrementalPlan *incremental);

/*
 * Comes after the tables are written, and completes the baseline from the fingerprint. Say whether
 * anything was recalculated. It also deletes what the tables' own triggers have logged, and puts
 * lost triggers back, which blocks the writers of their tables. So little should follow it.
 */
extern void incremental_leave_baseline(const IncrementalPlan *incremental, const Baseline *baseline,
									   bool has_recalculated);

#endif
