/* Finds the periods of a batch of facts, and which of them count at all. */
#ifndef HIERROLL_ROLLUP_DATING_H
#define HIERROLL_ROLLUP_DATING_H

#include "rollup/snapshots.h"

/* It holds no pointers, because a parallel worker gets a copy. */
typedef struct DatingPlan
{
	TimeRules rules;
	Period last_period;
	Period only_period;
	bool spans_linked_facts; /* and not all of them */
	int time_column;
	int latest_per_column;
} DatingPlan;

typedef struct Dating
{
	DatingPlan plan;
	ClockChange *to_local;	 /* NULL unless the facts' times are on the universal clock */
	ClockChange *to_history; /* NULL unless the history's clock is another than it is asked by */
	Snapshots *snapshots;	 /* NULL unless the latest are wanted */

	FactSpan span;
	char *first_fact; /* for a message */
	char *last_fact;

	/* These are for the batch. A row without a time has BEFORE_ALL_PERIODS, as has one left out. */
	bool has_time[FACT_BATCH];
	bool is_left_out[FACT_BATCH];
	Moment times[FACT_BATCH];
	Period periods[FACT_BATCH];
	int32 snapshot_numbers[FACT_BATCH];

	struct
	{
		DateADT day;
		Period period;
	} days[CACHED_DAYS];
} Dating;

/* Where the latest facts are wanted, this reads them all once, to find the snapshots. */
extern Dating *dating_create(const Measure *measure, int time_column, int latest_per_column);

/* Returns the number of rows that are left out. `sizes` is NULL if each fact is one row. */
extern int64 dating_resolve(Dating *dating, const Linker *linker, const Fact *facts,
							const int64 *sizes, int count);

/* The periods whose rows cover a fact of the batch that counts. */
extern PeriodRange dating_covering(const Dating *dating, int row);

/* Raises the error for too many periods. The range may be wider than that of the facts. */
extern void dating_check_range(const Dating *dating, PeriodRange range);

/* The first two copy an unused one to a worker. The others bring the worker's span back. */
extern void dating_send(const Dating *dating, Spool *spool);
extern Dating *dating_receive(Spool *spool);
extern void dating_send_span(const Dating *dating, Spool *spool);
extern void dating_merge_span(Dating *dating, Spool *spool);

static inline void
dating_take_row(Dating *dating, int row, const Datum *values, const bool *nulls)
{
	const DatingPlan *plan = &dating->plan;

	dating->has_time[row] = !nulls[plan->time_column];
	dating->times[row] =
		dating->has_time[row] ? moment_of(values[plan->time_column], plan->rules.time_type) : 0;
	if (dating->snapshots != NULL && dating->snapshots->keys != NULL)
		key_list_add_values(&dating->snapshots->batch_keys, values + plan->latest_per_column,
							nulls + plan->latest_per_column);
}

/* The moment whose tree a fact of that time climbs for the row of that period. */
static inline Moment
dating_moment(const Dating *dating, Moment time, Period period)
{
	const TimeRules *rules = &dating->plan.rules;

	if (rules->as_of == AS_OF_PERIOD_END)
		time = period_last_moment(rules->calendar, period);
	return dating->to_history ? clock_change(dating->to_history, time) : time;
}

extern void report_too_many_periods(PeriodScheme calendar, const char *detail);

#endif
