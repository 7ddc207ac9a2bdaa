/* Each stored row of the last period gives its node and series a row in every new one. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "rollup/period_groups.h"
#include "stored/incremental/measures/new_periods.h"
#include "stored/incremental/measures/period_delta.h"
#include "stored/measure_rows.h"

/* Makes one series' rows of the new periods from those of its last. */
typedef struct PeriodFiller
{
	const MeasureDelta *delta;
	Difference *difference;
	NullableDatum empty;
	Period carried_until;
} PeriodFiller;

static void
add_rows_in(const PeriodFiller *filler, TableRow last, PeriodRange periods)
{
	const MeasureDelta *delta = filler->delta;
	TableRow fresh = filler->difference->fresh;
	int width = SUMMARY_COLUMN_FIRST_GROUP + delta->groups;

	for (Period period = periods.first; period <= periods.last; period++)
	{
		bool is_carried = period > delta->last_periods.rows.last && period <= filler->carried_until;

		CHECK_FOR_INTERRUPTS();
		memcpy(fresh.values, last.values, width * sizeof(Datum));
		memcpy(fresh.nulls, last.nulls, width * sizeof(bool));
		fresh.values[width - 1] =
			DateADTGetDatum(period_first_day(delta_timing(delta)->rules.calendar, period));
		for (int column = SUMMARY_COLUMN_FIRST_VALUE;
			 !is_carried && column < SUMMARY_COLUMN_FIRST_GROUP; column++)
		{
			/* A node on a loop keeps its NULLs. */
			fresh.values[column] = filler->empty.value;
			fresh.nulls[column] |= filler->empty.isnull;
		}
		difference_add(filler->difference);
	}
}

static void
add_rows_around(TupleTableSlot *slot, void *argument)
{
	const PeriodFiller *filler = argument;
	PeriodRange before = filler->delta->last_periods.rows;
	PeriodRange now = filler->delta->finding->periods.rows;

	add_rows_in(filler, table_row_at(slot, 0), (PeriodRange){now.first, before.first - 1});
	add_rows_in(filler, table_row_at(slot, 0), (PeriodRange){before.last + 1, now.last});
}

static char *
period_column(const MeasureDelta *delta, const char *alias)
{
	return quote_qualified_identifier(
		alias, ((OwnedColumn *) llast(delta->state->shown->table->columns))->name);
}

static int
add_first_day(QueryInputs *inputs, const MeasureDelta *delta, Period period)
{
	return query_add_param(
		inputs, DATEOID,
		DateADTGetDatum(period_first_day(delta_timing(delta)->rules.calendar, period)), false);
}

List *
new_periods_rows(const RefreshPlan *plan, const MeasureDelta *delta)
{
	const TimeRules *rules = &delta_timing(delta)->rules;
	Period last = delta->last_periods.rows.last;
	List *differences = differences_create(plan);

	for (StatePart part = 0; part < STATE_PARTS && period_count(delta->last_periods.rows) > 0;
		 part++)
	{
		const Series *series = delta->state->parts[part];
		QueryInputs inputs = {0};
		PeriodFiller filler;

		if (series == NULL || part == PART_FACTS)
			continue;
		filler = (PeriodFiller){
			delta,
			difference_of(differences, series->table),
			{NumericGetDatum(numeric_from_digits(0, 0, part == PART_SUM ? delta->scale : 0)),
			 !aggregate_info(series->measure->aggregate)->empty_is_zero},
			rules->over_time == OVER_LATEST ? AFTER_ALL_PERIODS
											: last_period_covering(rules, last)};
		query_read(psprintf("%s WHERE stored.measure_type OPERATOR(pg_catalog.=) %s "
							"AND %s OPERATOR(pg_catalog.=) $%d",
							stored_rows_select(series->table), quote_literal_cstr(series->type),
							period_column(delta, "stored"), add_first_day(&inputs, delta, last)),
				   &inputs, "adding periods", add_rows_around, &filler);
	}
	return differences;
}

int64
new_periods_rewritten_rows(const MeasureDelta *delta, const List *differences)
{
	const RowStore *stale = difference_of(differences, delta->state->shown->table)->rows[ROW_STALE];
	PeriodRange before = delta->last_periods.rows;
	QueryInputs inputs = {0};
	int first;

	if (!period_delta_grows(delta) || period_count(before) == 0 || rowstore_count(stale) == 0)
		return 0;
	rowstore_offer(stale, &inputs);
	first = add_first_day(&inputs, delta, before.first);
	return query_count(psprintf("SELECT FROM %1$s stale WHERE %2$s OPERATOR(pg_catalog.<) $%3$d "
								"OR %2$s OPERATOR(pg_catalog.>) $%4$d",
								stale->name, period_column(delta, "stale"), first,
								add_first_day(&inputs, delta, before.last)),
					   &inputs);
}
