/*
 * Dates and timestamps on one scale, so that they can be compared as integers.
 *
 * A moment is a timestamp's microseconds. It is on the local clock if it was made from a date or a
 * timestamp, and on the universal one if it was made from a timestamptz.
 */
#ifndef HIERROLL_PG_MOMENT_H
#define HIERROLL_PG_MOMENT_H

#include "catalog/pg_type_d.h"
#include "utils/date.h"
#include "utils/timestamp.h"

typedef int64 Moment;

/* No moment comes before the first, and every moment comes before the second. */
#define OPEN_START PG_INT64_MIN
#define OPEN_END PG_INT64_MAX

typedef struct Span
{
	Moment start;
	Moment end; /* which is excluded */
} Span;

#define ALL_TIME ((Span){OPEN_START, OPEN_END})

#define CACHED_DAYS 4096

/* Sets moments from one clock to the other, as a cast under the session's time zone would. */
typedef struct ClockChange
{
	bool to_local;
	struct
	{
		int32 day;
		int32 offset; /* in seconds; OFFSET_VARIES on a day when the clocks are changed */
	} days[CACHED_DAYS];
} ClockChange;

#define OFFSET_VARIES PG_INT32_MIN

extern bool is_time_type(Oid type);

extern ClockChange *clock_change_create(bool to_local);
extern Moment clock_change_slowly(ClockChange *change, Moment moment);

/* When the client's statement began. */
extern Moment moment_now(bool on_local_clock);

/* As a value of that type would be shown. */
extern char *moment_text(Moment moment, Oid type);

static inline bool
span_holds(Span span, Moment moment)
{
	return span.start <= moment && moment < span.end;
}

/* Infinity, and a date that no timestamp reaches, give the first or the last moment. */
static inline Moment
moment_of(Datum value, Oid type)
{
	if (type != DATEOID)
		return Min(DatumGetTimestamp(value), OPEN_END - 1);
	if (unlikely(DatumGetDateADT(value) >= TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE))
		return OPEN_END - 1;
	return DATE_IS_NOBEGIN(DatumGetDateADT(value)) ? OPEN_START
												   : DatumGetDateADT(value) * USECS_PER_DAY;
}

static inline DateADT
moment_day(Moment moment)
{
	return moment / USECS_PER_DAY - (moment % USECS_PER_DAY < 0);
}

static inline Moment
clock_change(ClockChange *change, Moment moment)
{
	DateADT day = moment_day(moment);
	uint32 place = (uint32) day % CACHED_DAYS;

	if (likely(change->days[place].day == day && change->days[place].offset != OFFSET_VARIES))
		return moment + change->days[place].offset * USECS_PER_SEC;
	return clock_change_slowly(change, moment);
}

#endif
