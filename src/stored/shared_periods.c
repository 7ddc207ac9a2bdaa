/* The span runs from the first fact of any to the last, but none passes its own `through`. */
#include "postgres.h"

#include "rollup/fact_periods.h"
#include "stored/measure_table.h"
#include "stored/shared_periods.h"

bool
measures_share_periods(const StoredMeasure *a, const StoredMeasure *b)
{
	return a->spec.timing.every != NULL && same_table(a, b);
}

List *
measures_refreshed_with(const StoredHierarchy *stored, StoredMeasure *measure)
{
	return measure->spec.timing.every ? measures_in_table(stored->measures, measure)
									  : list_make1(measure);
}

PeriodRange
shared_periods(const List *measures, const List *findings, int nth)
{
	PeriodRange range = NO_PERIOD_RANGE;

	for (int i = 0; i < list_length(measures); i++)
		if (measures_share_periods(list_nth(measures, nth), list_nth(measures, i)))
		{
			const PeriodFinding *found = &((MeasureFinding *) list_nth(findings, i))->periods;

			range = period_range_union(range,
									   period_range_through(found->facts.periods, found->through));
		}
	range =
		period_range_through(range, ((MeasureFinding *) list_nth(findings, nth))->periods.through);
	return period_count(range) > 0 ? range : NO_PERIOD_RANGE;
}

static MeasureFinding *
find_periods(const Measure *measure)
{
	Period through = measure_last_period(measure);
	MeasureFinding *finding = palloc(sizeof(MeasureFinding));

	*finding =
		(MeasureFinding){measure, .periods = {{periods_of_facts(measure, through)}, through}};
	return finding;
}

PeriodRange
shared_periods_of_sources(const StoredHierarchy *stored, StoredMeasure *measure)
{
	List *measures = lcons(measure, measures_beside(stored, measure));
	List *findings = NIL;
	ListCell *cell;

	foreach (cell, measures)
		findings = lappend(findings, find_periods(((StoredMeasure *) lfirst(cell))->measure));
	return shared_periods(measures, findings, 0);
}
