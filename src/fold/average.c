/*
 * The server gives a quotient at least 16 significant digits, by an estimate from the first place
 * of each operand, and no fewer decimals than the operands have. It rounds ties away from zero.
 */
#include "postgres.h"

#include "fold/average.h"

#define MIN_SIGNIFICANT_DIGITS 16
#define MAX_POWER (4 * MAX_PLACES + 3)

static inline uint128
power_of_ten(int exponent)
{
	static const int within_place[] = {1, 10, 100, 1000};

	return place_values[exponent / 4] * within_place[exponent % 4];
}

/* Returns the value of the highest place, and how many places follow it. */
static inline uint64
first_place(uint128 digits, int *following)
{
	uint64 rest;

	for (*following = 0; unlikely(digits > PG_UINT64_MAX); ++*following)
		digits /= PLACE_BASE;
	for (rest = digits; rest >= PLACE_BASE; ++*following)
		rest /= PLACE_BASE;
	return rest;
}

static int
quotient_scale(const Amount *sum, uint128 count)
{
	int sum_weight;
	int count_weight;
	bool is_lower =
		first_place(magnitude_of(sum->digits), &sum_weight) <= first_place(count, &count_weight);

	if (sum->digits != 0)
		sum_weight -= sum->places;
	return Max(MIN_SIGNIFICANT_DIGITS - 4 * (sum_weight - count_weight - is_lower), sum->scale);
}

Numeric
average_of_digits(const Amount *sum, int128 count)
{
	int scale = quotient_scale(sum, count);
	int places = (scale + 3) / 4;
	int move = scale - 4 * sum->places;
	uint128 dividend = magnitude_of(sum->digits);
	uint128 divisor = count;
	uint128 *moved = move >= 0 ? &dividend : &divisor;
	uint128 digits;

	Assert(count > 0 && sum->wide == NULL);

	/* The margin leaves room for the rounding, and for filling the last place. */
	if (abs(move) > MAX_POWER || __builtin_mul_overflow(*moved, power_of_ten(abs(move)), moved) ||
		(dividend | divisor) >> 116 != 0)
		return NULL;
	digits = (dividend + divisor / 2) / divisor * power_of_ten(4 * places - scale);
	return numeric_from_digits(sum->digits < 0 ? -(int128) digits : (int128) digits, places, scale);
}
