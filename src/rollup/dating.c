/* Periods are found here and not in SQL, so that a scan can still take whole pages of facts. */
#include "postgres.h"

#include "argument/local_copy.h"
#include "pg/bulk_query.h"
#include "pg/settings.h"
#include "rollup/dating.h"
#include "rollup/period_groups.h"

static Dating *
create_dating(const DatingPlan *plan)
{
	const TimeRules *rules = &plan->rules;
	bool has_local_times = rules->time_type != TIMESTAMPTZOID;
	Dating *dating = palloc(sizeof(Dating));

	memset(dating, 0, offsetof(Dating, has_time));
	dating->plan = *plan;
	dating->span.periods = NO_PERIOD_RANGE;
	if (!has_local_times)
		dating->to_local = clock_change_create(true);
	if (rules->as_of != AS_OF_CURRENT &&
		rules->history_is_local != (has_local_times || rules->as_of == AS_OF_PERIOD_END))
		dating->to_history = clock_change_create(rules->history_is_local);
	for (int i = 0; i < CACHED_DAYS; i++)
		dating->days[i].day = DATEVAL_NOBEGIN;
	return dating;
}

static inline Period
period_of_time(Dating *dating, Moment time)
{
	DateADT day = moment_day(dating->to_local ? clock_change(dating->to_local, time) : time);
	uint32 place = (uint32) day % CACHED_DAYS;

	if (unlikely(dating->days[place].day != day))
	{
		dating->days[place].day = day;
		dating->days[place].period = period_of_day(dating->plan.rules.calendar, day);
	}
	return dating->days[place].period;
}

static void
find_periods(Dating *dating, int count)
{
	for (int row = 0; row < count; row++)
		dating->periods[row] =
			dating->has_time[row] ? period_of_time(dating, dating->times[row]) : BEFORE_ALL_PERIODS;
}

static void
note_snapshots(void *state, const RowBatch *rows)
{
	Dating *dating = state;

	for (int first = 0; first < rows->count; first += FACT_BATCH)
	{
		int count = Min(rows->count - first, FACT_BATCH);

		for (int row = 0; row < count; row++)
			dating_take_row(dating, row, batch_values(rows, first + row),
							batch_nulls(rows, first + row));
		find_periods(dating, count);

		/* A row that comes too late replaces none, however many periods are asked for. */
		for (int row = 0; row < count; row++)
			if (dating->periods[row] > dating->plan.last_period)
				dating->periods[row] = BEFORE_ALL_PERIODS;
		snapshots_note(dating->snapshots, dating->times, dating->periods, count);
	}
}

static void
read_snapshots(Dating *dating, const Measure *measure)
{
	const Timing *timing = measure->timing;
	List *columns = lcons(timing->fact_time, list_copy(timing->latest_per));
	const char *select = expression_list_sql(columns);
	const char *where = where_clause(timing->snapshot_filter);
	LocalCopy copy = local_copy_begin(measure->facts, select, where);
	BulkQuery query = bulk_query_plan(
		psprintf("SELECT %s FROM %s%s", select, copy.scope->from, where), copy.scope->inputs);

	dating->snapshots = snapshots_create(timing->latest_per);
	bulk_query_run(&query, "finding the latest facts", expression_list_types(columns),
				   note_snapshots, dating);
	local_copy_end(copy);
	snapshots_settle(dating->snapshots);
}

Dating *
dating_create(const Measure *measure, int time_column, int latest_per_column)
{
	const Timing *timing = measure->timing;
	Dating *dating = create_dating(&(DatingPlan){timing->rules, timing_last_period(timing),
												 timing->only_period, measure->is_for_branch,
												 .time_column = 0, .latest_per_column = 1});

	if (timing->rules.over_time == OVER_LATEST)
		read_snapshots(dating, measure);
	dating->plan.time_column = time_column;
	dating->plan.latest_per_column = latest_per_column;
	return dating;
}

void
report_too_many_periods(PeriodScheme calendar, const char *detail)
{
	ereport(
		ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
		errmsg("the facts span more than %d %s", hierroll_max_periods,
			   calendar.unit == EVERY_DAY	 ? "days"
			   : calendar.unit == EVERY_WEEK ? "weeks"
											 : "months"),
		errdetail_internal("%s", detail),
		errhint("Correct the time that is wrong, or leave that fact out with fact_filter. If all "
				"are right, raise hierroll.max_periods."));
}

void
dating_check_range(const Dating *dating, PeriodRange range)
{
	PeriodScheme calendar = dating->plan.rules.calendar;
	const char *first = dating->first_fact;
	const char *detail;

	if (!period_range_is_too_long(calendar, range))
		return;
	if (first == NULL)
		detail = "The periods are those of the measures that share its target.";
	else if (range.last != dating->span.periods.last)
		detail =
			psprintf("A fact %s, and the last period begins on %s.", first,
					 moment_text(period_first_day(calendar, range.last) * USECS_PER_DAY, DATEOID));
	else if (range.first == range.last)
		detail = psprintf("A fact %s.", first);
	else
		detail = psprintf("One fact %s, and another %s.", first, dating->last_fact);
	report_too_many_periods(calendar, detail);
}

static void
widen_span(Dating *dating, FactSpan other, char *first_fact, char *last_fact)
{
	if (other.periods.first < dating->span.periods.first || dating->first_fact == NULL)
		dating->first_fact = first_fact;
	if (other.periods.last > dating->span.periods.last || dating->last_fact == NULL)
		dating->last_fact = last_fact;
	dating->span = fact_span_union(dating->span, other);
	dating_check_range(dating,
					   period_range_through(dating->span.periods, dating->plan.last_period));
}

static pg_noinline void
widen_span_to_row(Dating *dating, const Linker *linker, int row)
{
	Period period = dating->periods[row];
	char *fact = psprintf(
		"has the time %s and %s", moment_text(dating->times[row], dating->plan.rules.time_type),
		linker_row_has_link(linker, row) ? psprintf("is linked to %s", linker_row_text(linker, row))
										 : "no link");

	widen_span(dating, (FactSpan){{period, period}}, fact, fact);
}

PeriodRange
dating_covering(const Dating *dating, int row)
{
	const DatingPlan *plan = &dating->plan;
	PeriodRange range = {dating->periods[row]};

	range.last = dating->snapshots
					 ? dating->snapshots->list[dating->snapshot_numbers[row]].periods.last
					 : last_period_covering(&plan->rules, range.first);
	range.last = Min(range.last, plan->last_period);
	if (plan->only_period != ANY_PERIOD)
		range =
			(PeriodRange){Max(range.first, plan->only_period), Min(range.last, plan->only_period)};
	return range;
}

static inline bool
is_replaced_or_not_shown(const Dating *dating, int row)
{
	if (dating->snapshots != NULL && dating->snapshot_numbers[row] == NO_SNAPSHOT)
		return true;
	return dating->plan.only_period != ANY_PERIOD &&
		   period_count(dating_covering(dating, row)) == 0;
}

int64
dating_resolve(Dating *dating, const Linker *linker, const Fact *facts, const int64 *sizes,
			   int count)
{
	const DatingPlan *plan = &dating->plan;
	FactSpan *span = &dating->span;
	int64 left_out = 0;

	memset(dating->is_left_out, 0, count);
	if (plan->rules.calendar.unit == NO_PERIODS)
		return 0;
	find_periods(dating, count);
	if (dating->snapshots != NULL)
		snapshots_find(dating->snapshots, dating->times, dating->periods, count,
					   dating->snapshot_numbers);

	for (int row = 0; row < count; row++)
	{
		Period period = dating->periods[row];
		int64 size = sizes ? sizes[row] : 1;
		bool is_late = period > plan->last_period;

		if (likely(dating->has_time[row] && !is_late) &&
			(!plan->spans_linked_facts || facts[row].node_count > 0))
		{
			if (unlikely(period < span->periods.first || period > span->periods.last))
				widen_span_to_row(dating, linker, row);
			span->rows_in_first += period == span->periods.first ? size : 0;
			span->rows_in_last += period == span->periods.last ? size : 0;
		}
		if (unlikely(dating->has_time[row]
						 ? is_late || (facts[row].node_count == 0 && plan->spans_linked_facts) ||
							   is_replaced_or_not_shown(dating, row)
						 : plan->only_period != ANY_PERIOD))
		{
			dating->is_left_out[row] = true;
			dating->periods[row] = BEFORE_ALL_PERIODS;
			left_out += size;
		}
	}
	return left_out;
}

void
dating_send(const Dating *dating, Spool *spool)
{
	Assert(dating->snapshots == NULL);
	spool_write(spool, &dating->plan, sizeof(DatingPlan));
}

Dating *
dating_receive(Spool *spool)
{
	DatingPlan plan;

	spool_read(spool, &plan, sizeof(DatingPlan));
	return create_dating(&plan);
}

void
dating_send_span(const Dating *dating, Spool *spool)
{
	spool_write(spool, &dating->span, sizeof(FactSpan));
	spool_write_string(spool, dating->first_fact);
	spool_write_string(spool, dating->last_fact);
}

void
dating_merge_span(Dating *dating, Spool *spool)
{
	FactSpan span;
	char *first_fact;
	char *last_fact;

	spool_read(spool, &span, sizeof(FactSpan));
	first_fact = spool_read_array(spool, NULL, 1);
	last_fact = spool_read_array(spool, NULL, 1);
	if (first_fact != NULL)
		widen_span(dating, span, first_fact, last_fact);
}
