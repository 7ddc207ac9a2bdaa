/* Keeps the rows in a key map, and their counts in an array beside it. */
#include "postgres.h"

#include "argument/keytype.h"
#include "stored/incremental/changes/row_counts.h"

RowCounts *
row_counts_create(const List *columns)
{
	RowCounts *counts = palloc0(sizeof(RowCounts));

	counts->rows = keymap_create(layout_for_values(columns));
	key_list_init(&counts->probe, counts->rows->keys.layout);
	return counts;
}

static KeyList *
probe_for(RowCounts *counts, const TupleTableSlot *row, int first)
{
	key_list_clear(&counts->probe);
	key_list_add_values(&counts->probe, row->tts_values + first, row->tts_isnull + first);
	return &counts->probe;
}

int64
row_counts_add(RowCounts *counts, const TupleTableSlot *row, int first, int64 count)
{
	Size known = counts->rows->keys.count;
	int32 number;

	keymap_intern(counts->rows, probe_for(counts, row, first), &number);
	reserve_array(counts->counts, counts->capacity, known + 1);
	if ((Size) number == known)
		counts->counts[number] = 0;
	return counts->counts[number] += count;
}

int32
row_counts_find(RowCounts *counts, const TupleTableSlot *row, int first)
{
	int32 number;

	keymap_lookup(counts->rows, probe_for(counts, row, first), &number);
	return number;
}
