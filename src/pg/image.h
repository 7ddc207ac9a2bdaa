/* datum_image_eq for a hot loop, in which most values are a few bytes long. */
#ifndef HIERROLL_PG_IMAGE_H
#define HIERROLL_PG_IMAGE_H

#include "catalog/pg_attribute.h"
#include "utils/datum.h"

#include "pg/compat.h"

/* All that images_are_equal needs to know of a column. */
typedef struct ImageType
{
	int16 length;
	bool by_value;
} ImageType;

static inline ImageType
image_type(const FormData_pg_attribute *column)
{
	return (ImageType){column->attlen, column->attbyval};
}

/* Two loads that overlap cover any size from `word` to twice that. */
static pg_attribute_always_inline bool
ends_are_equal(const char *a, const char *b, Size size, Size word)
{
	return (memcmp(a, b, word) == 0) & (memcmp(a + size - word, b + size - word, word) == 0);
}

static pg_attribute_always_inline bool
bytes_are_equal(const char *a, const char *b, Size size)
{
	if (size > 16 || size < 2)
		return memcmp(a, b, size) == 0;
	if (size >= 8)
		return ends_are_equal(a, b, size, 8);
	return size >= 4 ? ends_are_equal(a, b, size, 4) : ends_are_equal(a, b, size, 2);
}

/* Gives the bytes of a varlena, or NULL if it is compressed or kept out of line. */
static pg_attribute_always_inline const char *
inline_bytes(Datum value, Size *size)
{
	const char *pointer = DatumGetPointer(value);

	if (VARATT_IS_SHORT(pointer))
	{
		*size = VARSIZE_SHORT(pointer) - VARHDRSZ_SHORT;
		return VARATT_IS_EXTERNAL(pointer) ? NULL : VARDATA_SHORT(pointer);
	}
	*size = VARSIZE(pointer) - VARHDRSZ;
	return VARATT_IS_COMPRESSED(pointer) ? NULL : VARDATA(pointer);
}

static pg_attribute_always_inline bool
images_are_equal(Datum a, Datum b, ImageType type)
{
	if (type.by_value)
		return (a ^ b) << (64 - 8 * type.length) == 0;
	if (type.length == -1)
	{
		Size a_size;
		Size b_size;
		const char *a_bytes = inline_bytes(a, &a_size);
		const char *b_bytes = inline_bytes(b, &b_size);

		if (likely(a_bytes != NULL && b_bytes != NULL))
			return a_size == b_size && bytes_are_equal(a_bytes, b_bytes, a_size);
	}
	return datum_image_eq(a, b, false, type.length);
}

#endif
