/* Units of time, and counting in them on UTC's calendar. */
#ifndef HIERROLL_FORMULA_CALENDAR_H
#define HIERROLL_FORMULA_CALENDAR_H

#include "datatype/timestamp.h"
#include "pgtime.h"

/* It has either months or seconds. */
typedef struct DateUnit
{
	const char *name;
	int months;
	int seconds;
	bool is_fiscal;
} DateUnit;

/* In any case, singular or plural; NULL if there is none. */
extern const DateUnit *date_unit_find(const char *name);

/* With the weekday, from 0 for Sunday. An infinite moment is an error. */
extern void calendar_split(TimestampTz moment, struct pg_tm *parts, fsec_t *microseconds);

#endif
