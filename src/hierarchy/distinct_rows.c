/* Packs each row into one key, and looks those up in batches. Rows are compared by their bytes. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "argument/keytype.h"
#include "forest/keymap.h"
#include "hierarchy/distinct_rows.h"

#define ROW_BATCH 512

/* Wide rows end a batch early. */
#define BATCH_WORDS 65536

typedef struct DistinctRows
{
	int compared; /* the items of the select list that tell rows apart */
	KeyMap *seen;
	KeyList batch;

	const SiblingOrder *order;
	KeyList order_batch;
	uint64 **first_values; /* of order_by, for each distinct row */
	Size first_capacity;
} DistinctRows;

static void
keep_first_values(DistinctRows *rows, const int32 *numbers, int32 known)
{
	reserve_array(rows->first_values, rows->first_capacity, rows->seen->keys.count);
	for (Size i = 0; i < rows->order_batch.count; i++)
	{
		Key values = key_at(&rows->order_batch, i);
		uint64 **first = &rows->first_values[numbers[i]];

		if (numbers[i] == known)
			known++;
		else if (sibling_order_precedes(rows->order, values.words, *first))
			pfree(*first);
		else
			continue;
		*first = memcpy(palloc(values.length * sizeof(uint64)), values.words,
						values.length * sizeof(uint64));
	}
	key_list_clear(&rows->order_batch);
	job_check_memory(CurrentMemoryContext, 0);
}

static void
flush_rows(DistinctRows *rows)
{
	int32 known = rows->seen->keys.count;
	int32 numbers[ROW_BATCH];

	keymap_intern(rows->seen, &rows->batch, numbers);
	key_list_clear(&rows->batch);
	if (rows->order != NULL)
		keep_first_values(rows, numbers, known);
}

static void
take_row(TupleTableSlot *row, void *argument)
{
	DistinctRows *rows = argument;

	key_list_add_image(&rows->batch, row->tts_values, row->tts_isnull);
	if (rows->order != NULL)
		key_list_add_image(&rows->order_batch, row->tts_values + rows->compared,
						   row->tts_isnull + rows->compared);
	if (rows->batch.count == ROW_BATCH || rows->batch.image_words > BATCH_WORDS)
		flush_rows(rows);
}

static void
fill_table(KeyTable *table, const DistinctRows *rows)
{
	const KeyList *keys = &rows->seen->keys;
	Datum *values = new_array(Datum, list_length(table->select));
	bool *nulls = new_array(bool, list_length(table->select));

	for (Size i = 0; i < keys->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		key_decode(keys->layout, key_at(keys, i).words, values, nulls);
		if (rows->order != NULL)
			key_decode(rows->order_batch.layout, rows->first_values[i], values + rows->compared,
					   nulls + rows->compared);
		key_table_add_row(table, values, nulls);
	}
}

void
key_table_read_distinct(KeyTable *table, const Scope *scope, const SqlExpr *filter,
						const SiblingOrder *order)
{
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext, "hierroll distinct rows",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	DistinctRows rows = {list_length(table->select), .order = order};

	if (order != NULL)
	{
		Assert(sibling_order_column(order) == llast(table->columns));
		rows.compared = sibling_order_column(order)->position;
		key_list_init(&rows.order_batch, sibling_order_column(order)->keys.layout);
	}
	key_list_init(&rows.batch,
				  layout_for_values(list_truncate(list_copy(table->select), rows.compared)));
	rows.seen = keymap_create(rows.batch.layout);
	key_table_scan(table, scope, filter, take_row, &rows);
	flush_rows(&rows);
	keymap_drop_table(rows.seen);
	fill_table(table, &rows);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}
