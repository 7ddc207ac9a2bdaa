/*
 * A finding counts the rows in the first and the last period, so a delta can tell that one of them
 * has been emptied without reading any other fact.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "rollup/period_groups.h"
#include "stored/incremental/period_delta.h"
#include "stored/measure_rows.h"
#include "stored/shared_periods.h"

static const Timing *
timing_of(const MeasureDelta *delta)
{
	return delta->state->shown->measure->timing;
}

static void
give_reason(MeasureDelta *delta, const char *format)
{
	if (delta->reason == NULL)
		delta->reason = psprintf(format, delta->state->shown->type);
}

#define FEWER_PERIODS "measure \"%s\" has fewer periods"

PeriodRange
period_delta_begin(MeasureDelta *delta)
{
	PeriodFinding *periods = &delta->finding->periods;

	if (!has_periods(timing_of(delta)) || timing_of(delta)->through == NULL)
		return NO_PERIOD_RANGE;
	periods->through = timing_last_period(timing_of(delta));
	if (periods->through < delta->last_periods.through)
		give_reason(delta, FEWER_PERIODS);
	return (PeriodRange){delta->last_periods.through + 1, periods->through};
}

void
period_delta_take_facts(MeasureDelta *delta, FactSpan before, FactSpan now)
{
	FactSpan *span = &delta->finding->periods.facts;
	FactSpan rest = *span;

	if (before.periods.first == rest.periods.first)
		rest.rows_in_first -= before.rows_in_first;
	if (before.periods.last == rest.periods.last)
		rest.rows_in_last -= before.rows_in_last;
	*span = fact_span_union(rest, now);
	if (period_count(span->periods) > 0 &&
		(span->rows_in_first <= 0 ||
		 (span->rows_in_last <= 0 && delta->finding->periods.through == AFTER_ALL_PERIODS)))
		give_reason(delta, FEWER_PERIODS);
}

typedef struct ChangeSearch
{
	const Validity *validity;
	Span between;
	bool is_found;
} ChangeSearch;

static void
look_for_change(TupleTableSlot *row, void *argument)
{
	ChangeSearch *search = argument;
	Span span = validity_span(search->validity, row->tts_values, row->tts_isnull);

	search->is_found |=
		span_holds(search->between, span.start) || span_holds(search->between, span.end);
}

/* Whether a row starts or ends between the end of one period and that of a later one. */
static bool
history_changes_between(const Shape *shape, const TimeRules *rules, Period earlier, Period later)
{
	const Validity *validity = shape->validity;
	const Scope *rows = shape->edges ? shape->edges : shape->nodes;
	ChangeSearch search = {validity,
						   {period_last_moment(rules->calendar, earlier) + 1,
							period_last_moment(rules->calendar, later) + 1}};

	if (!validity_is_local(validity))
	{
		ClockChange *change = clock_change_create(false);

		search.between = (Span){clock_change(change, search.between.start - 1) + 1,
								clock_change(change, search.between.end - 1) + 1};
	}
	query_read_typed(
		psprintf("SELECT %s FROM %s%s", expression_list_sql(validity->parts), rows->from,
				 where_clause(shape->edges ? shape->edge_filter : shape->node_filter)),
		rows->inputs, NULL, expression_list_types(validity->parts), look_for_change, &search);
	return search.is_found;
}

static void
judge_new_periods(const Shape *shape, MeasureDelta *delta)
{
	const TimeRules *rules = &timing_of(delta)->rules;
	PeriodRange before = delta->last_periods.rows;
	PeriodRange now = delta->finding->periods.rows;

	if (now.first > before.first || now.last < before.last)
		give_reason(delta, FEWER_PERIODS);
	else if (period_range_is_too_long(rules->calendar, now))
		give_reason(delta, "measure \"%s\" has too many periods");
	else if (period_count(before) > 0 && now.last > before.last &&
			 rules->as_of == AS_OF_PERIOD_END && rules->over_time != OVER_PERIOD &&
			 history_changes_between(shape, rules, before.last, now.last))
		give_reason(delta, "the balances of measure \"%s\" go into a period with another tree");
}

const char *
period_delta_shared_reason(const RefreshPlan *plan, const List *deltas, int nth)
{
	for (int i = 0; i < list_length(deltas); i++)
	{
		const char *reason = ((MeasureDelta *) list_nth(deltas, i))->reason;

		if (reason != NULL &&
			measures_share_periods(list_nth(plan->measures, nth), list_nth(plan->measures, i)))
			return reason;
	}
	return NULL;
}

void
period_deltas_settle(const RefreshPlan *plan, const Deltas *deltas)
{
	List *findings = NIL;
	ListCell *cell;

	foreach (cell, deltas->measures)
		findings = lappend(findings, ((MeasureDelta *) lfirst(cell))->finding);
	foreach (cell, deltas->measures)
	{
		int nth = foreach_current_index(cell);
		MeasureDelta *delta = lfirst(cell);

		if (delta->reason == NULL)
			delta->reason = period_delta_shared_reason(plan, deltas->measures, nth);
		if (delta->reason != NULL || !has_periods(timing_of(delta)))
			continue;
		delta->finding->periods.rows = shared_periods(plan->measures, findings, nth);
		judge_new_periods(plan->stored->shape, delta);
	}
}

/* Makes one series' rows of the new periods from those of its last. */
typedef struct Extension
{
	const MeasureDelta *delta;
	Difference *difference;
	NullableDatum empty;
	Period carried_until;
} Extension;

static void
add_rows_in(const Extension *extension, TableRow last, PeriodRange periods)
{
	const MeasureDelta *delta = extension->delta;
	TableRow fresh = extension->difference->fresh;
	int width = SUMMARY_COLUMN_FIRST_GROUP + delta->groups;

	for (Period period = periods.first; period <= periods.last; period++)
	{
		bool is_carried =
			period > delta->last_periods.rows.last && period <= extension->carried_until;

		CHECK_FOR_INTERRUPTS();
		memcpy(fresh.values, last.values, width * sizeof(Datum));
		memcpy(fresh.nulls, last.nulls, width * sizeof(bool));
		fresh.values[width - 1] =
			DateADTGetDatum(period_first_day(timing_of(delta)->rules.calendar, period));
		for (int column = SUMMARY_COLUMN_FIRST_VALUE;
			 !is_carried && column < SUMMARY_COLUMN_FIRST_GROUP; column++)
		{
			/* A node on a loop keeps its NULLs. */
			fresh.values[column] = extension->empty.value;
			fresh.nulls[column] |= extension->empty.isnull;
		}
		difference_add(extension->difference);
	}
}

static void
extend_row(TupleTableSlot *slot, void *argument)
{
	const Extension *extension = argument;
	PeriodRange before = extension->delta->last_periods.rows;
	PeriodRange now = extension->delta->finding->periods.rows;

	add_rows_in(extension, table_row_at(slot, 0), (PeriodRange){now.first, before.first - 1});
	add_rows_in(extension, table_row_at(slot, 0), (PeriodRange){before.last + 1, now.last});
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
		DateADTGetDatum(period_first_day(timing_of(delta)->rules.calendar, period)), false);
}

List *
period_delta_new_rows(const RefreshPlan *plan, const MeasureDelta *delta)
{
	const TimeRules *rules = &timing_of(delta)->rules;
	Period last = delta->last_periods.rows.last;
	List *differences = differences_create(plan);

	for (StatePart part = 0; part < STATE_PARTS && period_count(delta->last_periods.rows) > 0;
		 part++)
	{
		const Series *series = delta->state->parts[part];
		QueryInputs inputs = {0};
		Extension extension;

		if (series == NULL || part == PART_FACTS)
			continue;
		extension = (Extension){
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
				   &inputs, "adding periods", extend_row, &extension);
	}
	return differences;
}

int64
period_delta_rewritten_rows(const MeasureDelta *delta, const List *differences)
{
	const RowStore *stale = difference_of(differences, delta->state->shown->table)->rows[ROW_STALE];
	PeriodRange before = delta->last_periods.rows;
	QueryInputs inputs = {0};
	int first;

	if (!period_delta_grows(delta) || period_count(before) == 0 || rowstore_count(stale) == 0)
		return 0;
	rowstore_offer(stale, &inputs);
	first = add_first_day(&inputs, delta, before.first);
	return query_count(psprintf("SELECT FROM %s stale WHERE %s NOT BETWEEN $%d AND $%d",
								stale->name, period_column(delta, "stale"), first,
								add_first_day(&inputs, delta, before.last)),
					   &inputs);
}
