/* Looking up a time zone's offset takes longer than folding a fact, so it is done once a day. */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/moment.h"

/* Within this of either end of the range, a cast might fail. */
#define MARGIN (3 * USECS_PER_DAY)

bool
is_time_type(Oid type)
{
	return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
}

ClockChange *
clock_change_create(bool to_local)
{
	ClockChange *change = palloc(sizeof(ClockChange));

	change->to_local = to_local;
	for (int i = 0; i < CACHED_DAYS; i++)
		change->days[i].day = DATEVAL_NOBEGIN;
	return change;
}

static Moment
cast_moment(bool to_local, Moment moment)
{
	return DatumGetTimestamp(DirectFunctionCall1(
		to_local ? timestamptz_timestamp : timestamp_timestamptz, TimestampGetDatum(moment)));
}

Moment
clock_change_slowly(ClockChange *change, Moment moment)
{
	DateADT day = moment_day(moment);
	uint32 place = (uint32) day % CACHED_DAYS;

	if (moment < MIN_TIMESTAMP + MARGIN || moment > END_TIMESTAMP - MARGIN)
		return moment;
	if (change->days[place].day != day)
	{
		Moment first = day * USECS_PER_DAY;
		Moment last = first + USECS_PER_DAY - 1;
		int64 offset = cast_moment(change->to_local, first) - first;

		change->days[place].day = day;
		change->days[place].offset = offset == cast_moment(change->to_local, last) - last
										 ? offset / USECS_PER_SEC
										 : OFFSET_VARIES;
	}
	return cast_moment(change->to_local, moment);
}

Moment
moment_now(bool on_local_clock)
{
	Moment now = GetCurrentStatementStartTimestamp();

	return on_local_clock ? cast_moment(true, now) : now;
}

char *
moment_text(Moment moment, Oid type)
{
	Oid output;
	bool is_varlena;

	if (!IS_VALID_TIMESTAMP(moment))
		return pstrdup(moment < 0 ? "-infinity" : "infinity");
	getTypeOutputInfo(type, &output, &is_varlena);
	return OidOutputFunctionCall(output, type == DATEOID ? DateADTGetDatum(moment_day(moment))
														 : TimestampGetDatum(moment));
}
