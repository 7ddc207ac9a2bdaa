/*
 * A finding counts the rows in the first and the last period, so a delta can tell that one of them
 * has been emptied without reading any other fact.
 */
#include "postgres.h"

#include "rollup/period_groups.h"
#include "stored/incremental/changes/row_search.h"
#include "stored/incremental/measures/period_delta.h"
#include "stored/shared_periods.h"

#define FEWER_PERIODS "measure \"%s\" has fewer periods"

PeriodRange
period_delta_begin(MeasureDelta *delta)
{
	PeriodFinding *periods = &delta->finding->periods;

	if (!has_periods(delta_timing(delta)) || delta_timing(delta)->through == NULL)
		return NO_PERIOD_RANGE;
	periods->through = measure_last_period(delta->state->shown->measure);
	if (periods->through < delta->last_periods.through)
		delta_give_reason(delta, FEWER_PERIODS);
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
		delta_give_reason(delta, FEWER_PERIODS);
}

typedef struct ChangeSearch
{
	const Validity *validity;
	Span between;
} ChangeSearch;

static bool
starts_or_ends_between(const TupleTableSlot *row, void *argument)
{
	ChangeSearch *search = argument;
	Span span = validity_span(search->validity, row->tts_values, row->tts_isnull);

	return span_holds(search->between, span.start) || span_holds(search->between, span.end);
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
	return scope_has_row(rows, shape->edges ? shape->edge_filter : shape->node_filter,
						 validity->parts, starts_or_ends_between, &search);
}

static void
judge_new_periods(const Shape *shape, MeasureDelta *delta)
{
	const TimeRules *rules = &delta_timing(delta)->rules;
	PeriodRange before = delta->last_periods.rows;
	PeriodRange now = delta->finding->periods.rows;

	if (now.first > before.first || now.last < before.last)
		delta_give_reason(delta, FEWER_PERIODS);
	else if (period_range_is_too_long(rules->calendar, now))
		delta_give_reason(delta, "measure \"%s\" has too many periods");
	else if (period_count(before) > 0 && now.last > before.last &&
			 rules->as_of == AS_OF_PERIOD_END && rules->over_time != OVER_PERIOD &&
			 history_changes_between(shape, rules, before.last, now.last))
		delta_give_reason(delta,
						  "the balances of measure \"%s\" go into a period with another tree");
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
		if (delta->reason != NULL || !has_periods(delta_timing(delta)))
			continue;
		delta->finding->periods.rows = shared_periods(plan->measures, findings, nth);
		judge_new_periods(plan->stored->shape, delta);
	}
}
