/*
 * The server casts a float to numeric by printing it with 15 significant digits, or 6 for a float4,
 * and reading that back. Printing rounds the exact binary value, with ties going to the even digit,
 * and drops trailing zeros. This does the same in integers.
 *
 * A double is m * 2^e with m below 2^53. Moving its point right by k gives m * 5^k * 2^(e + k), and
 * up to k = 27 that product fits in 128 bits, so what is shifted out is known exactly.
 */
#include "postgres.h"

#include <float.h>

#include "utils/builtins.h"

#include "fold/float_amount.h"

#define FRACTION_BITS 52
#define EXPONENT_MASK 0x7FF
#define EXPONENT_BIAS 1023
#define MAX_MOVE 27

static const uint64 powers_of_five[MAX_MOVE + 1] = {1,
													5,
													25,
													125,
													625,
													3125,
													15625,
													78125,
													390625,
													1953125,
													9765625,
													48828125,
													244140625,
													1220703125,
													6103515625,
													30517578125,
													152587890625,
													762939453125,
													3814697265625,
													19073486328125,
													95367431640625,
													476837158203125,
													2384185791015625,
													11920928955078125,
													59604644775390625,
													298023223876953125,
													1490116119384765625,
													7450580596923828125};

/* Takes that many zeros off the end, if they are there and behind the point. */
static pg_attribute_always_inline void
drop_zeros(uint64 *digits, int *scale, int zeros, uint64 divisor)
{
	uint64 shorter = *digits / divisor;
	uint64 if_dropped = -(uint64) ((shorter * divisor == *digits) & (*scale >= zeros));

	*digits += (shorter - *digits) & if_dropped;
	*scale -= zeros & if_dropped;
}

static pg_attribute_always_inline bool
decode(double value, int significant, Amount *amount)
{
	uint64 bits;
	uint64 mantissa;
	uint64 digits;
	uint128 product;
	uint128 half;
	int exponent;
	int scale;
	int shift;
	int places;

	memcpy(&bits, &value, sizeof(bits));
	mantissa = (bits & ((UINT64CONST(1) << FRACTION_BITS) - 1)) | UINT64CONST(1) << FRACTION_BITS;
	exponent = (int) (bits >> FRACTION_BITS & EXPONENT_MASK) - EXPONENT_BIAS;

	/* 78913 / 2^18 is log10(2). This scale gives the right number of digits, or one too many. */
	scale = significant - 1 - (exponent * 78913 >> 18);
	if (unlikely(scale < 1 || scale > MAX_MOVE))
	{
		*amount = (Amount){0};
		return value == 0;
	}
	shift = FRACTION_BITS - exponent - scale;
	digits = (uint128) mantissa * powers_of_five[scale] >> shift;
	scale -= digits >= powers_of_five[significant] << significant;

	shift = FRACTION_BITS - exponent - scale;
	product = (uint128) mantissa * powers_of_five[scale];
	half = (uint128) 1 << (shift - 1);
	digits = (product + half - 1 + ((uint64) (product >> shift) & 1)) >> shift;

	drop_zeros(&digits, &scale, 8, 100000000);
	drop_zeros(&digits, &scale, 4, 10000);
	drop_zeros(&digits, &scale, 2, 100);
	drop_zeros(&digits, &scale, 1, 10);
	places = (scale + 3) / 4;
	digits *= powers_of_five[4 * places - scale] << (4 * places - scale);
	*amount = (Amount){value < 0 ? -(int64) digits : (int64) digits, NULL, places, scale};
	return places <= MAX_PLACES;
}

bool
amount_decode_float(Datum value, bool is_float4, Amount *amount)
{
	if (is_float4)
		return decode(DatumGetFloat4(value), FLT_DIG, amount);
	return decode(DatumGetFloat8(value), DBL_DIG, amount);
}

Amount
amount_from_float(Datum value, bool is_float4)
{
	return amount_from_numeric(
		DirectFunctionCall1(is_float4 ? float4_numeric : float8_numeric, value));
}
