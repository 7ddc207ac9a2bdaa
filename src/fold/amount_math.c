/* Works in machine integers while they hold the result, and otherwise in numerics. */
#include "postgres.h"

#include "utils/builtins.h"

#include "fold/amount_math.h"
#include "pg/compat.h"

static Amount
wide_amount(Numeric value)
{
	return (Amount){.wide = value, .scale = numeric_shown_scale(value)};
}

static void
free_if_made(Numeric number, const Amount *from)
{
	if (number != from->wide)
		pfree(number);
}

static pg_noinline Amount
plus_as_numerics(const Amount *a, const Amount *b)
{
	Numeric left = amount_to_numeric(a);
	Numeric right = amount_to_numeric(b);
	Amount sum = wide_amount(numeric_add_opt_error(left, right, NULL));

	free_if_made(left, a);
	free_if_made(right, b);
	return sum;
}

static inline bool
digits_with_places(const Amount *amount, int places, int128 *digits)
{
	*digits = amount->digits;
	return amount->places == places ? amount->wide == NULL
									: amount_digits_at(amount, places, digits);
}

Amount
amount_plus(const Amount *a, const Amount *b)
{
	int places = Max(a->places, b->places);
	int128 left;
	int128 right;

	if (likely(digits_with_places(a, places, &left) && digits_with_places(b, places, &right) &&
			   magnitude_of(left + right) < MAX_MAGNITUDE))
		return (Amount){left + right, NULL, places, Max(a->scale, b->scale)};
	return plus_as_numerics(a, b);
}

Amount
amount_negated(const Amount *amount)
{
	if (amount->wide == NULL)
		return (Amount){-amount->digits, NULL, amount->places, amount->scale};
	return wide_amount(
		DatumGetNumeric(DirectFunctionCall1(numeric_uminus, NumericGetDatum(amount->wide))));
}

Numeric
multiply_exactly(Numeric total, Numeric weight)
{
	if (numeric_shown_scale(total) + numeric_shown_scale(weight) > MAX_NUMERIC_SCALE)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("a weighted total has too many decimals to be exact"),
				errdetail("Each level adds its weight's decimals, and a numeric holds %d.",
						  MAX_NUMERIC_SCALE),
				errhint("Round the weights, as in weight => 'round(share, 4)'."));
	return numeric_mul_opt_error(total, weight, NULL);
}

Amount
amount_times(const Amount *amount, Datum weight)
{
	Amount product;

	if (amount->wide == NULL && fits_int64(amount->digits) &&
		multiply_digits(amount->digits, amount->places, weight, &product) &&
		magnitude_of(product.digits) < MAX_MAGNITUDE)
	{
		product.scale = Max(amount->scale, 4 * product.places);
		return product;
	}
	return wide_amount(numeric_with_scale(
		multiply_exactly(amount_to_numeric(amount), DatumGetNumeric(weight)), amount->scale));
}

bool
amount_is_finite(const Amount *amount)
{
	return amount->wide == NULL || (!numeric_is_nan(amount->wide) && !numeric_is_inf(amount->wide));
}
