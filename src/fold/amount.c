/*
 * The one file that knows how a numeric is laid out. The layout is private to the server's
 * numeric.c, but it is an on-disk format that pg_upgrade preserves.
 *
 * After the varlena header comes a 16-bit header, in the long form a 16-bit weight, and then
 * base-10000 digits without leading or trailing zeros. The weight is the first digit's exponent.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/builtins.h"

#include "fold/amount.h"
#include "pg/compat.h"

#define FORM_MASK 0xC000
#define FORM_LONG_NEGATIVE 0x4000
#define FORM_SHORT 0x8000
#define FORM_SPECIAL 0xC000
#define LONG_SCALE_MASK 0x3FFF
#define SHORT_NEGATIVE 0x2000
#define SHORT_SCALE_SHIFT 7
#define SHORT_SCALE_MAX 0x3F
#define SHORT_WEIGHT_NEGATIVE 0x40
#define SHORT_WEIGHT_MASK 0x3F

/* 10000^7 is below MAX_MAGNITUDE, and 10000^10 is above any int128. */
#define MAX_DECODED_DIGITS 7
#define MAX_ENCODED_DIGITS 10

const int128 place_values[MAX_PLACES + 1] = {1,
											 10000,
											 100000000,
											 INT64CONST(1000000000000),
											 INT64CONST(10000000000000000),
											 (int128) INT64CONST(10000000000000000) * 10000,
											 (int128) INT64CONST(10000000000000000) * 100000000};

/* Behind a one-byte varlena header, nothing is aligned. */
static inline uint16
read_field(const char *data, int position)
{
	uint16 field;

	memcpy(&field, data + position * sizeof(field), sizeof(field));
	return field;
}

static inline int
header_scale(uint16 header)
{
	if ((header & FORM_MASK) == FORM_SHORT)
		return header >> SHORT_SCALE_SHIFT & SHORT_SCALE_MAX;
	return (header & FORM_MASK) == FORM_SPECIAL ? 0 : header & LONG_SCALE_MASK;
}

/* Compiled for each limit: most numerics are short enough for 64 bits, which take half the work. */
static pg_attribute_always_inline bool
decode(const char *data, Size size, int max_digits, Amount *amount)
{
	uint16 header = read_field(data, 0);
	int count = size / sizeof(uint16) - 1;
	int whole_digits = 1 + (header & SHORT_WEIGHT_MASK) - (header & SHORT_WEIGHT_NEGATIVE);
	int places = count - whole_digits;

	/* The long form is for scales and weights that are far too large here. */
	if ((header & FORM_MASK) != FORM_SHORT || places > MAX_PLACES || count > max_digits ||
		whole_digits > max_digits)
		return false;

	if (max_digits == INT64_PLACES)
	{
		int64 digits = 0;

		for (int position = 1; position <= count; position++)
			digits = digits * PLACE_BASE + read_field(data, position);
		for (; unlikely(places < 0); places++)
			digits *= PLACE_BASE;
		amount->digits = header & SHORT_NEGATIVE ? -digits : digits;
	}
	else
	{
		int128 digits = 0;

		for (int position = 1; position <= Max(count, whole_digits); position++)
			digits = digits * PLACE_BASE + (position <= count ? read_field(data, position) : 0);
		amount->digits = header & SHORT_NEGATIVE ? -digits : digits;
		places = Max(places, 0);
	}
	amount->wide = NULL;
	amount->places = places;
	amount->scale = header >> SHORT_SCALE_SHIFT & SHORT_SCALE_MAX;
	return true;
}

static pg_noinline bool
decode_any(const struct varlena *stored, Amount *amount)
{
	if (VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored))
		return false;

	/* A value that was computed, or kept in a key, has a long header however small it is. */
	return decode(VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored), INT64_PLACES, amount) ||
		   decode(VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored), MAX_DECODED_DIGITS, amount);
}

bool
amount_decode(Datum numeric, Amount *amount)
{
	const struct varlena *stored = (struct varlena *) DatumGetPointer(numeric);

	if (likely(VARATT_IS_SHORT(stored) && !VARATT_IS_EXTERNAL(stored)) &&
		decode(VARDATA_SHORT(stored), VARSIZE_SHORT(stored) - VARHDRSZ_SHORT, INT64_PLACES, amount))
		return true;
	return decode_any(stored, amount);
}

Amount
amount_from_numeric(Datum numeric)
{
	Amount amount = {0};

	if (!amount_decode(numeric, &amount))
	{
		amount.wide = DatumGetNumericCopy(numeric);
		amount.scale = numeric_shown_scale(amount.wide);
	}
	return amount;
}

static inline uint16
short_header(bool is_negative, int scale, int weight)
{
	return FORM_SHORT | is_negative * SHORT_NEGATIVE | scale << SHORT_SCALE_SHIFT |
		   (weight & (SHORT_WEIGHT_NEGATIVE | SHORT_WEIGHT_MASK));
}

static pg_noinline Numeric
encode_any(int128 digits, int places, int scale)
{
	char *result = palloc(VARHDRSZ + (2 + MAX_ENCODED_DIGITS) * sizeof(uint16));
	uint16 *field = (uint16 *) (result + VARHDRSZ);
	uint16 reversed[MAX_ENCODED_DIGITS];
	uint128 rest = magnitude_of(digits);
	int count = 0;
	int last = 0;
	int weight;

	while (unlikely(rest > PG_UINT64_MAX))
	{
		uint128 high = rest / (uint64) place_values[INT64_PLACES];
		uint64 low = rest - high * place_values[INT64_PLACES];

		for (int i = 0; i < INT64_PLACES; i++, low /= PLACE_BASE)
			reversed[count++] = low % PLACE_BASE;
		rest = high;
	}
	for (uint64 small = rest; small > 0; small /= PLACE_BASE)
		reversed[count++] = small % PLACE_BASE;
	while (last < count && reversed[last] == 0)
		last++;
	weight = count == 0 ? 0 : count - places - 1;

	if (scale <= SHORT_SCALE_MAX)
		*field++ = short_header(digits < 0, scale, weight);
	else
	{
		*field++ = (digits < 0 ? FORM_LONG_NEGATIVE : 0) | scale;
		*field++ = (uint16) weight;
	}
	while (count > last)
		*field++ = reversed[--count];
	SET_VARSIZE(result, (char *) field - result);
	return (Numeric) result;
}

/*
 * Writes digits that are not zero, and returns the number of fields. A result has millions of
 * numerics, whose lengths vary at random, so this takes no branch.
 */
static inline Size
encode_short(uint16 *stored, int64 digits, int places, int scale)
{
	uint64 magnitude = digits < 0 ? -digits : digits;
	uint32 high = magnitude / (PLACE_BASE * PLACE_BASE);
	uint32 low = magnitude % (PLACE_BASE * PLACE_BASE);

	/* The first digit is in the lowest 16 bits. */
	uint64 fields = (uint64) (high / PLACE_BASE | high % PLACE_BASE << 16) |
					(uint64) (low / PLACE_BASE | low % PLACE_BASE << 16) << 32;
	int leading = pg_rightmost_one_pos64(fields) / 16;

	stored[0] = short_header(digits < 0, scale, INT64_PLACES - leading - places - 1);
	for (int i = 0; i < INT64_PLACES; i++)
		stored[1 + i] = fields >> 16 * leading >> 16 * i;
	return 2 + pg_leftmost_one_pos64(fields) / 16 - leading;
}

Numeric
numeric_from_digits(int128 digits, int places, int scale)
{
	Size fields = 1;
	uint16 *stored;
	char *result;

	if (unlikely(magnitude_of(digits) >= place_values[INT64_PLACES] || scale > SHORT_SCALE_MAX))
		return encode_any(digits, places, scale);
	result = palloc(VARHDRSZ + (1 + INT64_PLACES) * sizeof(uint16));
	stored = (uint16 *) (result + VARHDRSZ);
	if (digits == 0)
		stored[0] = short_header(false, scale, 0);
	else
		fields = encode_short(stored, digits, places, scale);
	SET_VARSIZE(result, VARHDRSZ + fields * sizeof(uint16));
	return (Numeric) result;
}

Numeric
amount_to_numeric(const Amount *amount)
{
	return amount->wide ? amount->wide
						: numeric_from_digits(amount->digits, amount->places, amount->scale);
}

int
numeric_shown_scale(Numeric value)
{
	return header_scale(read_field(VARDATA(value), 0));
}

Numeric
numeric_copy(Numeric value)
{
	return memcpy(palloc(VARSIZE(value)), value, VARSIZE(value));
}

Numeric
numeric_with_scale(Numeric value, int scale)
{
	Numeric trimmed =
		DatumGetNumeric(DirectFunctionCall1(numeric_trim_scale, NumericGetDatum(value)));

	return numeric_add_opt_error(trimmed, numeric_from_digits(0, 0, scale), NULL);
}
