/* Counts a time's seconds since 1970 in integers, which is far faster than making a numeric. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#include "fold/time_amount.h"

#define DAYS_BEFORE_2000 (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE)
#define USECS_BEFORE_2000 (DAYS_BEFORE_2000 * USECS_PER_DAY)

/* Microseconds take two places, which hold eight decimals. */
#define USEC_PLACES 2
#define DIGITS_PER_USEC 100

bool
amount_decode_date(Datum date, Amount *amount)
{
	int64 days = DatumGetDateADT(date);

	*amount = (Amount){(days + DAYS_BEFORE_2000) * SECS_PER_DAY};
	return !DATE_NOT_FINITE(days);
}

/* In the last years of its range, extract rounds a timestamp, so those are left to it. */
bool
amount_decode_timestamp(Datum timestamp, Amount *amount)
{
	Timestamp usecs = DatumGetTimestamp(timestamp);

	*amount = (Amount){((int128) usecs + USECS_BEFORE_2000) * DIGITS_PER_USEC,
					   .places = USEC_PLACES, .scale = TIMESTAMP_SCALE};
	return !TIMESTAMP_IS_NOBEGIN(usecs) && usecs < PG_INT64_MAX - USECS_BEFORE_2000;
}

Amount
amount_from_time(Datum value, bool is_date)
{
	return amount_from_numeric(DirectFunctionCall2(is_date ? extract_date : extract_timestamp,
												   CStringGetTextDatum("epoch"), value));
}
