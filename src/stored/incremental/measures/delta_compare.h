/* The compare step of an incremental refresh, for one measure. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_DELTA_COMPARE_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_DELTA_COMPARE_H

#include "stored/incremental/measures/delta.h"

/*
 * Returns a Difference for each of the plan's tables, under the active snapshot. If the measure
 * must be recalculated after all, it sets the delta's reason and returns NIL.
 */
extern List *delta_compare(const RefreshPlan *plan, MeasureDelta *delta);

#endif
