/*
 * Reads the elements of an array into keys. An array stores those that are not NULL one after
 * another up to its end, so neither its dimensions nor its bitmap of NULLs are needed.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "hierarchy/link_array.h"
#include "pg/compat.h"

LinkArray *
link_array_create(const KeyLayout *layout, int part)
{
	LinkArray *link = palloc(sizeof(LinkArray));
	int16 length;
	bool by_value;

	link->part = part;
	link->values = new_array(Datum, layout->count);
	get_typlenbyvalalign(layout->parts[part].type, &length, &by_value, &link->alignment);
	return link;
}

static pg_attribute_always_inline void
add_words(KeyList *keys, const ArrayType *array, int length)
{
	const char *data = ARR_DATA_PTR(array);
	Size count = (ARR_SIZE(array) - ARR_DATA_OFFSET(array)) / length;
	uint64 *words;

	reserve_array(keys->entries, keys->capacity, keys->count + count);
	words = keys->entries + keys->count;
	keys->count += count;
	for (Size i = 0; i < count; i++)
		words[i] = integer_word(fetch_att(data + i * length, true, length), length);
}

static void
add_any(const LinkArray *link, KeyList *keys, const ArrayType *array, const Datum *values,
		const bool *nulls)
{
	const KeyPart *part = &keys->layout->parts[link->part];
	const char *end = (const char *) array + ARR_SIZE(array);
	const char *next = ARR_DATA_PTR(array);

	for (int i = 0; i < keys->layout->count; i++)
		link->values[i] = values[i];
	while (next < end)
	{
		CHECK_FOR_INTERRUPTS();
		link->values[link->part] = fetch_att(next, part->by_value, part->length);
		key_list_add_values(keys, link->values, nulls);
		next = att_addlength_pointer(next, part->length, next);
		next = (const char *) att_align_nominal(next, link->alignment);
	}
}

void
link_array_add_keys(const LinkArray *link, KeyList *keys, const Datum *values, const bool *nulls)
{
	struct varlena *stored = (struct varlena *) DatumGetPointer(values[link->part]);
	int word_length = keys->layout->is_word ? keys->layout->parts[0].length : 0;
	union
	{
		ArrayType array;
		uint64 words[(VARHDRSZ + VARATT_SHORT_MAX) / sizeof(uint64) + 1];
	} aligned;
	ArrayType *array = &aligned.array;

	if (nulls[link->part])
		return;

	/* Most arrays are short and so not aligned, and detoasting would allocate for each. */
	if (VARATT_IS_SHORT(stored) && !VARATT_IS_EXTERNAL(stored))
	{
		Size size = VARSIZE_SHORT(stored) - VARHDRSZ_SHORT;

		SET_VARSIZE(array, VARHDRSZ + size);
		memcpy((char *) aligned.words + VARHDRSZ, VARDATA_SHORT(stored), size);
	}
	else
		array = DatumGetArrayTypeP(values[link->part]);

	if (word_length == sizeof(int64))
		add_words(keys, array, sizeof(int64));
	else if (word_length == sizeof(int32))
		add_words(keys, array, sizeof(int32));
	else
		add_any(link, keys, array, values, nulls);
	if (array != &aligned.array && array != (ArrayType *) stored)
		pfree(array);
}
