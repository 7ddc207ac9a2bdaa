/* Packs values into keys and unpacks them, and hashes and compares keys part by part. */
#include "postgres.h"

#include "utils/memutils.h"

#include "forest/keys.h"
#include "pg/compat.h"

#define WORDS(bytes) (((bytes) + sizeof(uint64) - 1) / sizeof(uint64))

static KeyPart word_part = {.length = sizeof(uint64), .by_value = true};

const KeyLayout word_layout = {.count = 1, .bytewise = true, .is_word = true, .parts = &word_part};

KeyLayout *
key_layout_create(KeyPart *parts, int count, bool nullable)
{
	KeyLayout *layout = palloc0(sizeof(KeyLayout));

	layout->parts = parts;
	layout->count = count;
	layout->null_words = nullable ? (count + 63) / 64 : 0;
	layout->bytewise = true;
	for (int i = 0; i < count; i++)
		layout->bytewise &= parts[i].hash == NULL;
	layout->is_word = count == 1 && parts[0].by_value && layout->bytewise && !nullable;
	if (!layout->bytewise)
		layout->scratch =
			AllocSetContextCreate(CurrentMemoryContext, "hierroll key", ALLOCSET_SMALL_SIZES);
	return layout;
}

void
key_list_init(KeyList *list, const KeyLayout *layout)
{
	*list = (KeyList){.layout = layout};

	/* Allocating now ties the list to this context, wherever it grows. */
	reserve_array(list->entries, list->capacity, 1);
	reserve_array(list->images, list->image_capacity, 1);
}

void
key_list_free(KeyList *list)
{
	pfree(list->entries);
	pfree(list->images);
}

void
key_list_send(const KeyList *list, Spool *spool)
{
	spool_write_array(spool, list->entries, list->count, sizeof(uint64));
	spool_write_array(spool, list->images, list->image_words, sizeof(uint64));
}

KeyList
key_list_receive(const KeyLayout *layout, Spool *spool)
{
	KeyList list = {layout};

	list.entries = spool_read_array(spool, &list.count, sizeof(uint64));
	list.images = spool_read_array(spool, &list.image_words, sizeof(uint64));
	return list;
}

void
value_layout_send(const KeyLayout *layout, Spool *spool)
{
	Assert(layout->bytewise && layout->null_words > 0);
	spool_write_array(spool, layout->parts, layout->count, sizeof(KeyPart));
}

KeyLayout *
value_layout_receive(Spool *spool)
{
	Size count;
	KeyPart *parts = spool_read_array(spool, &count, sizeof(KeyPart));

	return key_layout_create(parts, count, true);
}

static inline uint64 *
extend_image(KeyList *list, Size words)
{
	reserve_array(list->images, list->image_capacity, list->image_words + words);
	list->image_words += words;
	list->images[list->image_words - 1] = 0;
	return list->images + list->image_words - words;
}

void
key_list_add(KeyList *list, Key key)
{
	if (list->layout->is_word)
	{
		key_list_add_word(list, key.words[0]);
		return;
	}
	key_list_add_word(list, list->image_words);
	copy_words(extend_image(list, key.length), key.words, key.length);
}

/* Most strings are short, and then two copies that overlap cost less than a call of memcpy. */
static inline void
copy_bytes(char *to, const char *from, Size size)
{
	if (size >= 8 && size <= 16)
	{
		memcpy(to, from, 8);
		memcpy(to + size - 8, from + size - 8, 8);
	}
	else if (size >= 4 && size < 8)
	{
		memcpy(to, from, 4);
		memcpy(to + size - 4, from + size - 4, 4);
	}
	else
		memcpy(to, from, size);
}

static pg_attribute_always_inline void
add_varlena(KeyList *list, Datum value)
{
	struct varlena *stored = (struct varlena *) DatumGetPointer(value);
	struct varlena *plain = VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored)
								? pg_detoast_datum_packed(stored)
								: stored;
	Size size = VARSIZE_ANY_EXHDR(plain);
	const char *data = VARDATA_ANY(plain);
	char *copy = (char *) extend_image(list, WORDS(VARHDRSZ + size));

	SET_VARSIZE(copy, VARHDRSZ + size);
	copy_bytes(copy + VARHDRSZ, data, size);
	if (plain != stored)
		pfree(plain);
}

static pg_noinline bool
add_parts(KeyList *list, const Datum *values, const bool *nulls)
{
	const KeyLayout *layout = list->layout;
	Size start = list->image_words;

	for (int i = 0; i < layout->null_words; i++)
		extend_image(list, 1);
	for (int i = 0; i < layout->count; i++)
	{
		const KeyPart *part = &layout->parts[i];

		if (nulls[i] && layout->null_words == 0)
		{
			list->image_words = start;
			return false;
		}
		if (nulls[i])
			list->images[start + i / 64] |= UINT64CONST(1) << (i % 64);
		else if (part->by_value)
			*extend_image(list, 1) = integer_word(values[i], part->length);
		else if (part->length > 0)
			memcpy(extend_image(list, WORDS(part->length)), DatumGetPointer(values[i]),
				   part->length);
		else
			add_varlena(list, values[i]);
	}
	key_list_add_word(list, start);
	return true;
}

bool
key_list_add_image(KeyList *list, const Datum *values, const bool *nulls)
{
	const KeyLayout *layout = list->layout;

	/* One group of a plain type, and one string, are the commonest images. */
	if (layout->count == 1 && layout->null_words == 1 && layout->parts[0].by_value && !nulls[0])
	{
		uint64 *image;

		key_list_add_word(list, list->image_words);
		image = extend_image(list, 2);
		image[0] = 0;
		image[1] = integer_word(values[0], layout->parts[0].length);
		return true;
	}
	if (layout->count > 1 || layout->null_words > 0 || layout->parts[0].length > 0)
		return add_parts(list, values, nulls);
	if (nulls[0])
		return false;
	key_list_add_word(list, list->image_words);
	add_varlena(list, values[0]);
	return true;
}

static inline bool
part_is_null(const KeyLayout *layout, const uint64 *words, int i)
{
	return layout->null_words > 0 && (words[i / 64] >> (i % 64) & 1);
}

/* Reads the part at the cursor, and moves the cursor past it. */
static inline Datum
next_part(const KeyPart *part, const uint64 **cursor)
{
	const uint64 *start = *cursor;

	*cursor += WORDS(part->length > 0 ? part->length : VARSIZE(start));
	return part->by_value ? (Datum) *start : PointerGetDatum(start);
}

void
key_decode(const KeyLayout *layout, const uint64 *words, Datum *values, bool *nulls)
{
	const uint64 *cursor = words + layout->null_words;

	for (int i = 0; i < layout->count; i++)
	{
		nulls[i] = part_is_null(layout, words, i);
		values[i] = nulls[i] ? (Datum) 0 : next_part(&layout->parts[i], &cursor);
	}
}

uint32
key_hash_by_parts(const KeyLayout *layout, Key key)
{
	MemoryContext caller = MemoryContextSwitchTo(layout->scratch);
	const uint64 *cursor = key.words + layout->null_words;
	uint64 state = 0;

	for (int i = 0; i < layout->count; i++)
	{
		const KeyPart *part = &layout->parts[i];
		const uint64 *start = cursor;
		Datum value;

		if (part_is_null(layout, key.words, i))
			continue;
		value = next_part(part, &cursor);
		if (part->hash != NULL)
			state = hash_step(
				state, DatumGetUInt32(FunctionCall1Coll(part->hash, part->collation, value)));
		else
			while (start < cursor)
				state = hash_step(state, *start++);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(layout->scratch);
	return hash_finish(state);
}

bool
key_equal_by_parts(const KeyLayout *layout, const uint64 *a, const uint64 *b)
{
	MemoryContext caller = MemoryContextSwitchTo(layout->scratch);
	const uint64 *cursor_a = a + layout->null_words;
	const uint64 *cursor_b = b + layout->null_words;
	bool same = memcmp(a, b, layout->null_words * sizeof(uint64)) == 0;

	for (int i = 0; same && i < layout->count; i++)
	{
		const KeyPart *part = &layout->parts[i];
		const uint64 *start_a = cursor_a;
		const uint64 *start_b = cursor_b;
		Datum value_a;
		Datum value_b;

		if (part_is_null(layout, a, i))
			continue;
		value_a = next_part(part, &cursor_a);
		value_b = next_part(part, &cursor_b);
		if (part->equal != NULL)
			same = DatumGetBool(FunctionCall2Coll(part->equal, part->collation, value_a, value_b));
		else
			same = cursor_a - start_a == cursor_b - start_b &&
				   memcmp(start_a, start_b, (cursor_a - start_a) * sizeof(uint64)) == 0;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(layout->scratch);
	return same;
}
