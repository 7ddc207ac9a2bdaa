/* The calendar: days, weeks, months, quarters or years, numbered one after another. */
#ifndef HIERROLL_FOLD_PERIOD_H
#define HIERROLL_FOLD_PERIOD_H

#include "pg/moment.h"

typedef int32 Period;

/* These stand for what is too early or too late for the calendar, such as infinity. */
#define BEFORE_ALL_PERIODS (PG_INT32_MIN / 4)
#define AFTER_ALL_PERIODS (PG_INT32_MAX / 4)

typedef enum PeriodUnit
{
	NO_PERIODS,
	EVERY_DAY,
	EVERY_WEEK,
	EVERY_MONTH,
	EVERY_QUARTER,
	EVERY_YEAR
} PeriodUnit;

typedef struct PeriodScheme
{
	PeriodUnit unit;
	int first_month; /* of the year, from 1 */
} PeriodScheme;

/* Both ends are included. */
typedef struct PeriodRange
{
	Period first;
	Period last;
} PeriodRange;

#define NO_PERIOD_RANGE ((PeriodRange){AFTER_ALL_PERIODS, BEFORE_ALL_PERIODS})

/* The periods that some facts lie in, and how many rows hold each end in its place. */
typedef struct FactSpan
{
	PeriodRange periods;
	int64 rows_in_first;
	int64 rows_in_last;
} FactSpan;

extern FactSpan fact_span_union(FactSpan a, FactSpan b);

extern Period period_of_day(PeriodScheme calendar, DateADT day);
extern DateADT period_first_day(PeriodScheme calendar, Period period);

/* The last period whose first day lies in the same year as this one's. */
extern Period period_last_of_year(PeriodScheme calendar, Period period);

/* The months in a period, or 0 for days and weeks. */
extern int period_months(PeriodUnit unit);

/* Whether the range is longer than hierroll.max_periods allows. */
extern bool period_range_is_too_long(PeriodScheme calendar, PeriodRange range);

/* On the local clock. */
static inline Moment
period_last_moment(PeriodScheme calendar, Period period)
{
	return period_first_day(calendar, period + 1) * USECS_PER_DAY - 1;
}

static inline int32
period_count(PeriodRange range)
{
	return Max(range.last - range.first + 1, 0);
}

static inline PeriodRange
period_range_union(PeriodRange a, PeriodRange b)
{
	return (PeriodRange){Min(a.first, b.first), Max(a.last, b.last)};
}

/* The range, but ending with that period unless it is AFTER_ALL_PERIODS. */
static inline PeriodRange
period_range_through(PeriodRange range, Period last)
{
	return (PeriodRange){range.first, last == AFTER_ALL_PERIODS ? range.last : last};
}

#endif
