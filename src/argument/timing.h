/* The arguments of a measure that concern time: its periods, and the tree that its facts climb. */
#ifndef HIERROLL_ARGUMENT_TIMING_H
#define HIERROLL_ARGUMENT_TIMING_H

#include "argument/shape.h"
#include "fold/aggregate.h"
#include "fold/period.h"

#define ANY_PERIOD PG_INT32_MAX

/* As the user gave them; NULL or 0 for one left out. */
typedef struct TimingSpec
{
	const char *fact_time;
	const char *every;
	const char *over_time;
	const char *latest_per;
	int fiscal_year_starts;
	const char *through;
	const char *as_of;
} TimingSpec;

/* Which facts a period's row covers. */
typedef enum OverTime
{
	OVER_PERIOD,
	OVER_YEAR_TO_DATE,
	OVER_RUNNING,
	OVER_LATEST
} OverTime;

/* Which tree a fact climbs. */
typedef enum AsOf
{
	AS_OF_CURRENT,
	AS_OF_FACT_TIME,
	AS_OF_PERIOD_END
} AsOf;

/* All that it takes to date a fact. It holds no pointers, because a parallel worker gets a copy. */
typedef struct TimeRules
{
	Oid time_type;
	PeriodScheme calendar;
	OverTime over_time;
	AsOf as_of;
	bool is_tally;
	bool history_is_local; /* the clock of valid_during */
} TimeRules;

typedef struct Timing
{
	TimeRules rules;
	SqlExpr *fact_time;
	SqlExpr *period;  /* its first day; NULL without every */
	List *latest_per; /* of SqlExpr */

	/* The filter of the whole measure, also in one that reads the facts of just a branch. */
	const SqlExpr *snapshot_filter;

	SqlExpr *through;	/* a date, over no table; or NULL */
	Period last_period; /* what `through` gave, if that is settled; else AFTER_ALL_PERIODS */

	/*
	 * A report sets these. It may want just the facts that one period's rows cover. And it cannot
	 * wait for the latest fact to learn until when a balance must have a place.
	 */
	Period only_period;
	Period judged_until;
} Timing;

extern TimingSpec timing_arguments(FunctionCallInfo fcinfo);

/*
 * Returns NULL if the facts have no time. It fills in the spec, fit to be stored. `group_by` is a
 * list of SqlExpr.
 */
extern Timing *timing_check(TimingSpec *spec, const Shape *shape, const Scope *facts,
							Aggregate aggregate, List *group_by);

/* What climbs_history would say, for arguments that were checked when they were stored. */
extern bool timing_spec_climbs_history(const TimingSpec *spec, const ShapeSpec *shape);

/* The calendar of such arguments. */
extern PeriodScheme timing_spec_calendar(const TimingSpec *spec);

/* The last period whose facts count. It evaluates `through` under the active snapshot. */
extern Period timing_last_period(const Timing *timing);

/* A condition that an index can serve: the time, given as SQL, lies in those periods. */
extern char *timing_in_periods_sql(const Timing *timing, const char *time, PeriodRange periods);

static inline bool
has_periods(const Timing *timing)
{
	return timing != NULL && timing->rules.calendar.unit != NO_PERIODS;
}

/* Whether the facts climb other trees than the current one. */
static inline bool
climbs_history(const Timing *timing)
{
	return timing != NULL && timing->rules.as_of != AS_OF_CURRENT;
}

/* Whether a period's row is that of the period before, and its own facts. */
static inline bool
accumulates(const TimeRules *rules)
{
	return rules->over_time == OVER_YEAR_TO_DATE || rules->over_time == OVER_RUNNING;
}

#endif
