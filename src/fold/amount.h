/* Exact decimals as machine integers, where they fit. */
#ifndef HIERROLL_FOLD_AMOUNT_H
#define HIERROLL_FOLD_AMOUNT_H

#include "utils/numeric.h"

/* As in numeric, a place holds four decimal digits. */
#define PLACE_BASE 10000
#define MAX_PLACES 6
#define INT64_PLACES 4 /* as many as always fit an int64 */

/* Digits stay below this, so that 2^31 of them still fit in 128 bits. */
#define MAX_MAGNITUDE ((int128) 1 << 96)

typedef struct Amount
{
	int128 digits; /* the value, times PLACE_BASE ^ places */
	Numeric wide;  /* or the value itself, if it is too long, NaN or infinite */
	int16 places;
	int16 scale; /* the decimals that it is shown with */
} Amount;

/* PLACE_BASE ^ n */
extern const int128 place_values[MAX_PLACES + 1];

/* Returns false, allocating nothing, if the numeric would be wide. */
extern bool amount_decode(Datum numeric, Amount *amount);

/* A wide amount gets its own copy of the numeric. */
extern Amount amount_from_numeric(Datum numeric);

/* Returns a new numeric. The scale must be enough for all the decimals. */
extern Numeric numeric_from_digits(int128 digits, int places, int scale);

/* May return amount->wide itself. */
extern Numeric amount_to_numeric(const Amount *amount);

extern int numeric_shown_scale(Numeric value);
extern Numeric numeric_copy(Numeric value);

/* Returns a new numeric, with as few decimals as its value allows but no fewer than `scale`. */
extern Numeric numeric_with_scale(Numeric value, int scale);

static inline int128
magnitude_of(int128 digits)
{
	return digits < 0 ? -digits : digits;
}

static inline bool
fits_int64(int128 digits)
{
	return digits == (int64) digits;
}

/* Gives the amount's digits with that many places, if one multiplication of int64s does it. */
static inline bool
amount_digits_at(const Amount *amount, int places, int128 *digits)
{
	uint32 more = places - amount->places;

	if (unlikely(more > INT64_PLACES || amount->wide != NULL || !fits_int64(amount->digits)))
		return false;
	*digits = (int128) (int64) amount->digits * (int64) place_values[more];
	return true;
}

#endif
