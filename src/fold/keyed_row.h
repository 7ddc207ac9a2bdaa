/* A fact's row with the key that it is sorted by, and the record that holds it in whole words. */
#ifndef HIERROLL_FOLD_KEYED_ROW_H
#define HIERROLL_FOLD_KEYED_ROW_H

#include "forest/keys.h"

typedef struct KeyedRow
{
	Key key;
	Key value; /* of no length if there is none */
	const int32 *nodes;
	int32 node_count;
	int32 group;
} KeyedRow;

/* This is followed by the further nodes, the key and the value, each padded to whole words. */
typedef struct Record
{
	uint32 hash;
	int32 group;
	uint8 key_length; /* or 0, and then the three lengths are the LongLengths that follow */
	uint8 value_length;
	uint16 node_count;
	int32 first_node;
} Record;

/* This comes between a long record and its nodes, and so holds the first of them. */
typedef struct LongLengths
{
	uint32 key_length;
	uint32 value_length;
	int32 node_count;
	int32 first_node;
} LongLengths;

#define RECORD_WORDS (sizeof(Record) / sizeof(uint64))
#define LONG_RECORD_WORDS (RECORD_WORDS + sizeof(LongLengths) / sizeof(uint64))

/* A key has at least one word. */
#define MIN_RECORD_WORDS (RECORD_WORDS + 1)

static inline bool
row_is_long(const KeyedRow *row)
{
	return (row->key.length | row->value.length) > PG_UINT8_MAX || row->node_count > PG_UINT16_MAX;
}

/* The words that the row takes as a record. */
static inline Size
row_words(const KeyedRow *row)
{
	return (row_is_long(row) ? LONG_RECORD_WORDS : RECORD_WORDS) + row->node_count / 2 +
		   row->key.length + row->value.length;
}

/* Leaves no byte unset, so that equal rows give equal records. */
static inline void
record_write(uint64 *to, const KeyedRow *row, uint32 hash)
{
	int32 *nodes;

	Assert(row->key.length > 0);
	if (unlikely(row_is_long(row)))
	{
		*(Record *) to = (Record){hash, row->group};
		*(LongLengths *) (to + RECORD_WORDS) =
			(LongLengths){row->key.length, row->value.length, row->node_count};
		to += LONG_RECORD_WORDS;
	}
	else
	{
		Record *record = (Record *) to;

		record->hash = hash;
		record->group = row->group;
		record->key_length = row->key.length;
		record->value_length = row->value.length;
		record->node_count = row->node_count;
		to += RECORD_WORDS;
	}
	nodes = (int32 *) to - 1;
	to += row->node_count / 2;
	((int32 *) to)[-1] = 0;
	if (likely(row->node_count == 1))
		nodes[0] = row->nodes[0];
	else if (row->node_count > 1)
		memcpy(nodes, row->nodes, row->node_count * sizeof(int32));
	copy_words(to, row->key.words, row->key.length);
	copy_words(to + row->key.length, row->value.words, row->value.length);
}

/* The row points into the record. */
static inline KeyedRow
record_row(const uint64 *from)
{
	const Record *record = (const Record *) from;
	LongLengths lengths = {record->key_length, record->value_length, record->node_count};
	const uint64 *key;

	if (unlikely(record->key_length == 0))
	{
		lengths = *(const LongLengths *) (from + RECORD_WORDS);
		from += LONG_RECORD_WORDS;
	}
	else
		from += RECORD_WORDS;
	key = from + (uint32) lengths.node_count / 2;
	return (KeyedRow){{key, lengths.key_length},
					  {key + lengths.key_length, lengths.value_length},
					  (const int32 *) from - 1,
					  lengths.node_count,
					  record->group};
}

static inline Size
record_words(const uint64 *record)
{
	KeyedRow row = record_row(record);

	return row.value.words + row.value.length - record;
}

static inline uint32
record_hash(const uint64 *record)
{
	return ((const Record *) record)->hash;
}

#endif
