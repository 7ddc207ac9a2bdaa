/* Measures with periods that share a target have rows for one span of periods. */
#ifndef HIERROLL_STORED_SHARED_PERIODS_H
#define HIERROLL_STORED_SHARED_PERIODS_H

#include "stored/refresh_plan.h"

/* Whether a change to the one may move the other's first or last period. It may be the same. */
extern bool measures_share_periods(const StoredMeasure *a, const StoredMeasure *b);

/* Those of the hierarchy's measures that a refresh of this one must take along, and itself. */
extern List *measures_refreshed_with(const StoredHierarchy *stored, StoredMeasure *measure);

/*
 * The periods that the nth of the StoredMeasures has rows for. Each has a MeasureFinding with its
 * facts' span and its `through`.
 */
extern PeriodRange shared_periods(const List *measures, const List *findings, int nth);

/* The same, by asking the facts for their first and last times. Those measures must be checked. */
extern PeriodRange shared_periods_of_sources(const StoredHierarchy *stored, StoredMeasure *measure);

#endif
