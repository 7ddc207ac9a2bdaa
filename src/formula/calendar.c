/* Numbers the days, weeks, months and years, for the SQL functions that count in them. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"

#include "formula/calendar.h"
#include "pg/compat.h"

#define SECS_PER_WEEK (7 * SECS_PER_DAY)

static const DateUnit units[] = {
	{"day", 0, SECS_PER_DAY},
	{"second", 0, 1},
	{"minute", 0, SECS_PER_MINUTE},
	{"hour", 0, SECS_PER_HOUR},
	{"week", 0, SECS_PER_WEEK},
	{"month", 1},
	{"quarter", 3},
	{"year", MONTHS_PER_YEAR},
	{"fiscal_week", 0, SECS_PER_WEEK, true},
	{"fiscal_month", 1, 0, true},
	{"fiscal_quarter", 3, 0, true},
	{"fiscal_year", MONTHS_PER_YEAR, 0, true},
};

const DateUnit *
date_unit_find(const char *name)
{
	size_t length = strlen(name);

	if (length > 0 && pg_ascii_tolower(name[length - 1]) == 's')
		length--;
	for (int i = 0; i < lengthof(units); i++)
		if (strlen(units[i].name) == length && pg_strncasecmp(units[i].name, name, length) == 0)
			return &units[i];
	return NULL;
}

static NORETURN void
out_of_range(void)
{
	ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			errmsg("date in a formula is out of range"),
			errhint("Filter out infinite dates before computing with them."));
}

void
calendar_split(TimestampTz moment, struct pg_tm *parts, fsec_t *microseconds)
{
	if (TIMESTAMP_NOT_FINITE(moment) || timestamp2tm(moment, NULL, parts, microseconds, NULL, NULL))
		out_of_range();
	parts->tm_wday = j2day(date2j(parts->tm_year, parts->tm_mon, parts->tm_mday));
}

static int64
floor_divide(int64 dividend, int64 divisor)
{
	return dividend / divisor - (dividend % divisor < 0);
}

/* A unit on a given calendar. Its periods are numbered, and period 0 starts at `origin`. */
typedef struct Ruler
{
	const DateUnit *unit;
	int64 origin; /* in months since year 0, or in seconds since 2000 */
} Ruler;

static Ruler
make_ruler(const char *name, int fiscal_month_offset, int first_day_of_week)
{
	Ruler ruler = {date_unit_find(name)};

	if (ruler.unit == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown unit of time \"%s\"", name),
				errhint("Use year, quarter, month, week, day, hour, minute or second."));
	if (ruler.unit->seconds == SECS_PER_WEEK) /* 2 January 2000 was a Sunday */
		ruler.origin = (1 + (int64) Max(first_day_of_week, 0)) * SECS_PER_DAY;
	else if (ruler.unit->is_fiscal)
		ruler.origin = fiscal_month_offset;
	return ruler;
}

static int64
period_number(Ruler ruler, TimestampTz moment)
{
	struct pg_tm parts;
	fsec_t microseconds;

	calendar_split(moment, &parts, &microseconds);
	if (ruler.unit->months == 0)
		return floor_divide(floor_divide(moment, USECS_PER_SEC) - ruler.origin,
							ruler.unit->seconds);
	return floor_divide(parts.tm_year * MONTHS_PER_YEAR + parts.tm_mon - 1 - ruler.origin,
						ruler.unit->months);
}

static TimestampTz
period_start(Ruler ruler, int64 number)
{
	int64 start = number * (ruler.unit->months + ruler.unit->seconds) + ruler.origin;

	if (ruler.unit->months > 0)
	{
		int64 year = floor_divide(start, MONTHS_PER_YEAR);

		if (year <= JULIAN_MINYEAR || year >= JULIAN_MAXYEAR)
			out_of_range();
		start = (int64) SECS_PER_DAY *
				(date2j(year, start - year * MONTHS_PER_YEAR + 1, 1) - POSTGRES_EPOCH_JDATE);
	}
	if (start < MIN_TIMESTAMP / USECS_PER_SEC || start >= END_TIMESTAMP / USECS_PER_SEC)
		out_of_range();
	return start * USECS_PER_SEC;
}

SQL_FUNCTION(hierroll_formula_date_diff);
Datum
hierroll_formula_date_diff(PG_FUNCTION_ARGS)
{
	Ruler ruler = make_ruler(text_to_cstring(PG_GETARG_TEXT_PP(0)), 0, 0);

	PG_RETURN_INT64(period_number(ruler, PG_GETARG_TIMESTAMPTZ(2)) -
					period_number(ruler, PG_GETARG_TIMESTAMPTZ(1)));
}

SQL_FUNCTION(hierroll_formula_period_start);
Datum
hierroll_formula_period_start(PG_FUNCTION_ARGS)
{
	Ruler ruler =
		make_ruler(text_to_cstring(PG_GETARG_TEXT_PP(0)), PG_GETARG_INT32(3), PG_GETARG_INT32(4));

	PG_RETURN_TIMESTAMPTZ(
		period_start(ruler, period_number(ruler, PG_GETARG_TIMESTAMPTZ(1)) + PG_GETARG_INT32(2)));
}

/* Week 1 holds the year's first day. */
SQL_FUNCTION(hierroll_formula_week);
Datum
hierroll_formula_week(PG_FUNCTION_ARGS)
{
	TimestampTz moment = PG_GETARG_TIMESTAMPTZ(0);
	int first_day_of_week = PG_GETARG_INT32(2);
	Ruler years = make_ruler("fiscal_year", PG_GETARG_INT32(1), 0);
	Ruler weeks = make_ruler("week", 0, first_day_of_week);
	TimestampTz new_year = period_start(years, period_number(years, moment));

	if (first_day_of_week < 0)
		weeks.origin = new_year / USECS_PER_SEC;
	PG_RETURN_INT32(period_number(weeks, moment) - period_number(weeks, new_year) + 1);
}
