/* The part that tracking has in a refresh. All of it runs as the hierarchy's owner. */
#ifndef HIERROLL_STORED_INCREMENTAL_TRACKER_H
#define HIERROLL_STORED_INCREMENTAL_TRACKER_H

#include "registry/run_log.h"
#include "stored/refresh_plan.h"

typedef struct Tracker Tracker;

/* Comes before the refresh's snapshot. It may add tables and series to the contents. */
extern Tracker *tracker_begin(RefreshPlan *plan);

/*
 * Consumes the log under the active snapshot. Then it either fills the tables' differences and the
 * run's counts and returns NULL, or returns the reason why the refresh must be full.
 */
extern const char *tracker_follow_changes(Tracker *tracker, bool full_refresh, Run *run);

/* Comes after the tables are written, under the same snapshot, and leaves the next baseline. */
extern void tracker_end(Tracker *tracker, const Run *run);

#endif
