/* Works out what the rows of a minimum or a maximum become. Neither can be subtracted. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_DELTA_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_DELTA_H

#include "stored/incremental/measures/delta.h"

/*
 * The delta's rows have the extremes of just the facts concerned, now and before. This replaces the
 * first by those of all facts, and drops rows that stay; or it sets the delta's reason. It reads
 * the stored tables as the last refresh left them, and writes nothing.
 */
extern void extreme_delta_settle(const RefreshPlan *plan, Changes *changes,
								 const HierarchyPair *pair, MeasureDelta *delta);

#endif
