/* Works out the new rows from the stored ones and the changed facts. */
#ifndef HIERROLL_STORED_INCREMENTAL_DELTA_H
#define HIERROLL_STORED_INCREMENTAL_DELTA_H

#include "stored/incremental/net_changes.h"

/*
 * Fills the tables' differences, under the active snapshot, with just what a full calculation
 * would, and counts the nodes concerned. If it cannot be sure of that to the last digit, it returns
 * the reason, and may have filled them in part.
 */
extern const char *deltas_compare(const RefreshPlan *plan, const List *states,
								  const Changes *changes, int64 *nodes);

#endif
