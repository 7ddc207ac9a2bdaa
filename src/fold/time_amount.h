/* Dates and timestamps as amounts: the seconds that extract(epoch FROM ...) gives. */
#ifndef HIERROLL_FOLD_TIME_AMOUNT_H
#define HIERROLL_FOLD_TIME_AMOUNT_H

#include "fold/amount.h"

/* The decimals that a timestamp's seconds are shown with. A date's have none. */
#define TIMESTAMP_SCALE 6

/* These return false, allocating nothing, for a value that needs amount_from_time. */
extern bool amount_decode_date(Datum date, Amount *amount);
extern bool amount_decode_timestamp(Datum timestamp, Amount *amount);

/* Takes any value, and allocates in the current context. A timestamptz is read as a timestamp. */
extern Amount amount_from_time(Datum value, bool is_date);

#endif
