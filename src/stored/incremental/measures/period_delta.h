/*
 * How the span of a measure's periods changes. It may grow, and every node and series that has rows
 * then gets those of the new periods. Where it shrinks, the measure is recalculated.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_PERIOD_DELTA_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_PERIOD_DELTA_H

#include "stored/incremental/measures/delta.h"

/* Evaluates `through`, and returns the periods whose facts it has now let in. */
extern PeriodRange period_delta_begin(MeasureDelta *delta);

/* Takes the spans of the facts concerned, in both versions. */
extern void period_delta_take_facts(MeasureDelta *delta, FactSpan before, FactSpan now);

/* The reason of any delta that shares its periods with the nth, whose span it then leaves open. */
extern const char *period_delta_shared_reason(const RefreshPlan *plan, const List *deltas, int nth);

/* Sets the periods that each measure is to have rows for, or its reason. */
extern void period_deltas_settle(const RefreshPlan *plan, const Deltas *deltas);

static inline bool
period_delta_grows(const MeasureDelta *delta)
{
	return period_count(delta->finding->periods.rows) > period_count(delta->last_periods.rows);
}

#endif
