/*
 * Keys of any type, packed into 64-bit words.
 *
 * An integer key is one word. Any other is an image: a bitmap of NULLs where they are allowed,
 * then each part padded with zeros to whole words. Images hold no pointers and give their own
 * length, so two can be compared word by word.
 */
#ifndef HIERROLL_FOREST_KEYS_H
#define HIERROLL_FOREST_KEYS_H

#include "fmgr.h"

#include "pg/memory.h"
#include "pg/spool.h"

typedef struct KeyPart
{
	Oid type;
	Oid collation;
	int16 length;
	bool by_value;
	FmgrInfo *hash; /* NULL where equal values have equal bytes */
	FmgrInfo *equal;
} KeyPart;

typedef struct KeyLayout
{
	int count;
	int null_words;
	bool bytewise;
	bool is_word;
	MemoryContext scratch; /* for the parts' functions */
	KeyPart *parts;
} KeyLayout;

typedef struct Key
{
	const uint64 *words;
	Size length;
} Key;

typedef struct KeyList
{
	const KeyLayout *layout;
	Size count;
	Size capacity;
	uint64 *entries; /* each key itself, or where its image starts */
	Size image_words;
	Size image_capacity;
	uint64 *images;
} KeyList;

/* One 64-bit integer. */
extern const KeyLayout word_layout;

extern KeyLayout *key_layout_create(KeyPart *parts, int count, bool nullable);

extern void key_list_init(KeyList *list, const KeyLayout *layout);
extern void key_list_free(KeyList *list);
extern void key_list_add(KeyList *list, Key key);
extern bool key_list_add_image(KeyList *list, const Datum *values, const bool *nulls);

/* The copy can only be read. It has no arrays to free if it is empty. */
extern void key_list_send(const KeyList *list, Spool *spool);
extern KeyList key_list_receive(const KeyLayout *layout, Spool *spool);

/* These are for a layout that allows NULLs and compares bytes alone. */
extern void value_layout_send(const KeyLayout *layout, Spool *spool);
extern KeyLayout *value_layout_receive(Spool *spool);

/* The values point into the key. */
extern void key_decode(const KeyLayout *layout, const uint64 *words, Datum *values, bool *nulls);

extern uint32 key_hash_by_parts(const KeyLayout *layout, Key key);
extern bool key_equal_by_parts(const KeyLayout *layout, const uint64 *a, const uint64 *b);

/* Most keys have a few words, which are not worth a call of memcpy. */
static inline void
copy_words(uint64 *to, const uint64 *from, Size count)
{
	if (count > 8)
		memcpy(to, from, count * sizeof(uint64));
	else if (count >= 4)
	{
		memcpy(to, from, 4 * sizeof(uint64));
		memcpy(to + count - 4, from + count - 4, 4 * sizeof(uint64));
	}
	else if (count > 0)
	{
		to[0] = from[0];
		to[count / 2] = from[count / 2];
		to[count - 1] = from[count - 1];
	}
}

/* Integers of all widths become the same word. */
static inline uint64
integer_word(Datum value, int length)
{
	int unused_bits = 64 - 8 * length;

	return (uint64) ((int64) ((uint64) value << unused_bits) >> unused_bits);
}

static inline void
key_list_add_word(KeyList *list, uint64 word)
{
	reserve_array(list->entries, list->capacity, list->count + 1);
	list->entries[list->count++] = word;
}

/* Adds nothing, and returns false, if a part is NULL and the layout does not allow that. */
static inline bool
key_list_add_values(KeyList *list, const Datum *values, const bool *nulls)
{
	if (!list->layout->is_word)
		return key_list_add_image(list, values, nulls);
	if (nulls[0])
		return false;
	key_list_add_word(list, integer_word(values[0], list->layout->parts[0].length));
	return true;
}

static inline void
key_list_clear(KeyList *list)
{
	list->count = list->image_words = 0;
}

/* Adding to the list may move its keys. */
static inline Key
key_at(const KeyList *list, Size i)
{
	Size end;

	if (list->layout->is_word)
		return (Key){&list->entries[i], 1};
	end = i + 1 < list->count ? list->entries[i + 1] : list->image_words;
	return (Key){list->images + list->entries[i], end - list->entries[i]};
}

/* The value of a key that has one part and is not NULL. */
static inline Datum
key_value(const KeyLayout *layout, Key key)
{
	const uint64 *words = key.words + layout->null_words;

	return layout->parts[0].by_value ? (Datum) *words : PointerGetDatum(words);
}

static inline Datum
key_list_value(const KeyList *list, Size i)
{
	return key_value(list->layout, key_at(list, i));
}

/* Inline because a call to hash_bytes would cost more than the probe that follows it. */
static inline uint64
hash_step(uint64 state, uint64 word)
{
	uint64 product = (state ^ word) * UINT64CONST(0x9E3779B97F4A7C15);

	return product ^ (uint64) ((uint128) (state ^ word) * UINT64CONST(0x9E3779B97F4A7C15) >> 64);
}

static inline uint32
hash_finish(uint64 state)
{
	return (state * UINT64CONST(0xD6E8FEB86659FD93)) >> 32;
}

static inline uint32
word_hash(uint64 word)
{
	return hash_finish(hash_step(0, word));
}

static inline uint32
key_hash(const KeyLayout *layout, Key key)
{
	uint64 state = 0;
	uint64 other = 1;

	if (!layout->bytewise)
		return key_hash_by_parts(layout, key);
	if (key.length == 1)
		return word_hash(key.words[0]);

	/* A step waits for the one before it, so two words are taken side by side. */
	for (Size i = key.length % 2; i < key.length; i += 2)
	{
		state = hash_step(state, key.words[i]);
		other = hash_step(other, key.words[i + 1]);
	}
	return hash_finish(hash_step(hash_step(state, key.words[0]), other));
}

static inline bool
key_equal(const KeyLayout *layout, Key key, const uint64 *other)
{
	for (Size i = 0; i < key.length; i++)
		if (key.words[i] != other[i])
			return !layout->bytewise && key_equal_by_parts(layout, key.words, other);
	return true;
}

#endif
