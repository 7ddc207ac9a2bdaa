/* Numbers periods from their days, and finds their days again. */
#include "postgres.h"

#include "utils/datetime.h"

#include "fold/period.h"
#include "pg/settings.h"

/* Day 0, the first of January 2000, came this long after a Monday. */
#define DAYS_AFTER_MONDAY 5
#define DAYS_IN_WEEK 7

/* The calendar stops short of a timestamp's range, so that the year around any day lies in it. */
#define MARGIN 1000
#define FIRST_DAY (MARGIN - POSTGRES_EPOCH_JDATE)
#define LAST_DAY (TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE - MARGIN)

static inline int32
divide_down(int32 number, int32 divisor)
{
	return number / divisor - (number % divisor < 0);
}

int
period_months(PeriodUnit unit)
{
	static const int months[] = {
		[EVERY_MONTH] = 1, [EVERY_QUARTER] = 3, [EVERY_YEAR] = MONTHS_PER_YEAR};

	Assert(unit != NO_PERIODS);
	return months[unit];
}

Period
period_of_day(PeriodScheme calendar, DateADT day)
{
	int year;
	int month;
	int day_of_month;

	if (day < FIRST_DAY || day > LAST_DAY)
		return day < 0 ? BEFORE_ALL_PERIODS : AFTER_ALL_PERIODS;
	if (calendar.unit == EVERY_DAY)
		return day;
	if (calendar.unit == EVERY_WEEK)
		return divide_down(day + DAYS_AFTER_MONDAY, DAYS_IN_WEEK);
	j2date(day + POSTGRES_EPOCH_JDATE, &year, &month, &day_of_month);
	return divide_down(year * MONTHS_PER_YEAR + month - calendar.first_month,
					   period_months(calendar.unit));
}

DateADT
period_first_day(PeriodScheme calendar, Period period)
{
	int32 months;
	int32 year;

	Assert(period > BEFORE_ALL_PERIODS && period < AFTER_ALL_PERIODS);
	if (calendar.unit == EVERY_DAY)
		return period;
	if (calendar.unit == EVERY_WEEK)
		return period * DAYS_IN_WEEK - DAYS_AFTER_MONDAY;
	months = period * period_months(calendar.unit) + calendar.first_month - 1;
	year = divide_down(months, MONTHS_PER_YEAR);
	return date2j(year, months - year * MONTHS_PER_YEAR + 1, 1) - POSTGRES_EPOCH_JDATE;
}

Period
period_last_of_year(PeriodScheme calendar, Period period)
{
	PeriodScheme years = {EVERY_YEAR, calendar.first_month};
	Period year = period_of_day(years, period_first_day(calendar, period));

	if (year == BEFORE_ALL_PERIODS || year == AFTER_ALL_PERIODS)
		return period;
	return period_of_day(calendar, period_first_day(years, year + 1) - 1);
}

/* Longer periods count by their months, so that a mistyped year is refused under each of them. */
bool
period_range_is_too_long(PeriodScheme calendar, PeriodRange range)
{
	return period_count(range) > 0 &&
		   (range.first == BEFORE_ALL_PERIODS || range.last == AFTER_ALL_PERIODS ||
			(int64) period_count(range) * Max(period_months(calendar.unit), 1) >
				hierroll_max_periods);
}

FactSpan
fact_span_union(FactSpan a, FactSpan b)
{
	PeriodRange both = period_range_union(a.periods, b.periods);

	return (FactSpan){both,
					  (a.periods.first == both.first ? a.rows_in_first : 0) +
						  (b.periods.first == both.first ? b.rows_in_first : 0),
					  (a.periods.last == both.last ? a.rows_in_last : 0) +
						  (b.periods.last == both.last ? b.rows_in_last : 0)};
}
