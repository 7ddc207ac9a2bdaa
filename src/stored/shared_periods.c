/* The span runs from the first fact of any of them to the last, but no measure passes its
 * `through`.
 */
#include "postgres.h"

#include "argument/key_sql.h"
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

static void
take_first_days(TupleTableSlot *row, void *argument)
{
	MeasureFinding *finding = argument;
	PeriodScheme calendar = finding->measure->timing->rules.calendar;

	if (!row->tts_isnull[0])
		finding->periods.facts.periods =
			(PeriodRange){period_of_day(calendar, DatumGetDateADT(row->tts_values[0])),
						  period_of_day(calendar, DatumGetDateADT(row->tts_values[1]))};
}

static MeasureFinding *
find_periods(const Measure *measure)
{
	const Timing *timing = measure->timing;
	const char *time = guarded_unless_column_sql(timing->fact_time, measure->fact_filter);
	MeasureFinding *finding = palloc(sizeof(MeasureFinding));

	*finding =
		(MeasureFinding){measure, .periods = {{NO_PERIOD_RANGE}, timing_last_period(timing)}};
	query_read(
		psprintf("SELECT pg_catalog.min(%1$s)::pg_catalog.date, "
				 "pg_catalog.max(%1$s)::pg_catalog.date FROM %2$s WHERE %3$s AND %4$s",
				 time, measure->facts->from,
				 measure->fact_filter ? measure->fact_filter->sql : "true",
				 timing_in_periods_sql(
					 timing, time, (PeriodRange){BEFORE_ALL_PERIODS, finding->periods.through})),
		NULL, NULL, take_first_days, finding);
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
