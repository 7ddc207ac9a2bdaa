/* The stored rows that a measure gains when its span of periods grows. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_NEW_PERIODS_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_NEW_PERIODS_H

#include "stored/incremental/measures/delta.h"

/*
 * Returns the rows that the new periods would have if no fact had changed, as a Difference for each
 * of the plan's tables. They must be written before the delta is compared.
 */
extern List *new_periods_rows(const RefreshPlan *plan, const MeasureDelta *delta);

/* How many of the delta's own differences are to rows that were written just now. */
extern int64 new_periods_rewritten_rows(const MeasureDelta *delta, const List *differences);

#endif
