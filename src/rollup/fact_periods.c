/* Asks SQL for the earliest and the latest fact. */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "argument/key_sql.h"
#include "rollup/dating.h"
#include "rollup/fact_periods.h"

typedef struct FirstAndLast
{
	bool found;
	DateADT days[2];
} FirstAndLast;

static void
take_days(TupleTableSlot *row, void *argument)
{
	if (!row->tts_isnull[0])
		*(FirstAndLast *) argument = (FirstAndLast){
			true, {DatumGetDateADT(row->tts_values[0]), DatumGetDateADT(row->tts_values[1])}};
}

static char *
day_text(DateADT day)
{
	return DatumGetCString(DirectFunctionCall1(date_out, DateADTGetDatum(day)));
}

PeriodRange
periods_of_facts(const Measure *measure, Period through)
{
	const Timing *timing = measure->timing;
	PeriodScheme calendar = timing->rules.calendar;
	const char *time = guarded_unless_column_sql(timing->fact_time, measure->fact_filter);
	FirstAndLast facts = {false};
	PeriodRange range;

	query_read(
		psprintf("SELECT pg_catalog.min(%1$s)::pg_catalog.date, "
				 "pg_catalog.max(%1$s)::pg_catalog.date FROM %2$s WHERE %3$s AND %4$s",
				 time, measure->facts->from,
				 measure->fact_filter ? measure->fact_filter->sql : "true",
				 timing_in_periods_sql(timing, time, (PeriodRange){BEFORE_ALL_PERIODS, through})),
		NULL, NULL, take_days, &facts);
	if (!facts.found)
		return NO_PERIOD_RANGE;
	range = (PeriodRange){period_of_day(calendar, facts.days[0]),
						  period_of_day(calendar, facts.days[1])};
	if (period_range_is_too_long(calendar, period_range_through(range, through)))
		report_too_many_periods(calendar,
								psprintf("The earliest fact is of %s, and the latest of %s.",
										 day_text(facts.days[0]), day_text(facts.days[1])));
	return range;
}
