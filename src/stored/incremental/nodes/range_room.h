/* Finds and makes room among the branch ranges that the node table holds. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_RANGE_ROOM_H
#define HIERROLL_STORED_INCREMENTAL_NODES_RANGE_ROOM_H

#include "stored/refresh_plan.h"

/* Neither end is in it. */
typedef struct NumberRange
{
	int64 low;
	int64 high;
} NumberRange;

typedef struct FullGap
{
	int64 after;  /* the number below it */
	int64 places; /* that it must take */
	int around_count;
	NumberRange *around; /* the ranges that it lies in, from the narrowest to that of all numbers */
} FullGap;

/* Each pair is a stored range, or that of all numbers. Raises its low to the last number in it. */
extern void last_numbers_between(const RefreshPlan *plan, int64 *lows, const int64 *highs,
								 int count);

/*
 * Spreads the numbers around the gap anew, in their order. Returns how many rows that changed, or
 * -1 if it would take more than the limit.
 */
extern int64 gap_widen(const RefreshPlan *plan, const FullGap *gap, int64 limit);

#endif
