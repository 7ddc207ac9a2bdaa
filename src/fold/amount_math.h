/* Exact arithmetic on single amounts. A wide result is new, and lies in the current context. */
#ifndef HIERROLL_FOLD_AMOUNT_MATH_H
#define HIERROLL_FOLD_AMOUNT_MATH_H

#include "fold/amount.h"

/* Beyond this, numeric multiplication rounds. */
#define MAX_NUMERIC_SCALE 16383

extern Amount amount_plus(const Amount *a, const Amount *b);
extern Amount amount_negated(const Amount *amount);

/* The result has the amount's scale, or as much more as it needs. */
extern Amount amount_times(const Amount *amount, Datum weight);

extern bool amount_is_finite(const Amount *amount);

/* Raises an error where numeric multiplication would round. */
extern Numeric multiply_exactly(Numeric total, Numeric weight);

/*
 * Sets the product's digits and its fewest places, if one multiplication of int64s does it. The
 * digits may be too long for an amount.
 */
static inline bool
multiply_digits(int64 digits, int places, Datum weight, Amount *product)
{
	if (!amount_decode(weight, product) || !fits_int64(product->digits))
		return false;
	product->digits = (int128) (int64) product->digits * digits;
	product->places += places;
	for (; product->places > 0 && product->digits % PLACE_BASE == 0; product->places--)
		product->digits /= PLACE_BASE;
	return product->places <= MAX_PLACES;
}

#endif
