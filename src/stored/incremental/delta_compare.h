/* The compare step of an incremental refresh. */
#ifndef HIERROLL_STORED_INCREMENTAL_DELTA_COMPARE_H
#define HIERROLL_STORED_INCREMENTAL_DELTA_COMPARE_H

#include "stored/difference.h"
#include "stored/incremental/delta.h"

/*
 * Returns the differences that a full refresh would find, under the active snapshot. The plan must
 * have the state tables. If it cannot be sure of the last digit, it sets the reason and returns
 * NIL.
 */
extern List *deltas_compare(const RefreshPlan *plan, const Deltas *deltas,
							const char **full_reason);

#endif
