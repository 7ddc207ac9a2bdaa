/* Applies queued updates to cells, opens groups, and moves cell tables between processes. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/cell_table.h"
#include "pg/compat.h"

#define LOOKAHEAD 32
#define UPDATES_PER_PARCEL 16384

/* A pair's key is one word. */
typedef union Pair
{
	uint64 word;
	struct
	{
		int32 node;
		int32 group;
	} of;
} Pair;

CellTable *
cell_table_create(CellKind kind, const Forest *forest, bool grouped, List **tables)
{
	CellTable *table = palloc(sizeof(CellTable));

	memset(table, 0, offsetof(CellTable, queue));
	table->kind = kind;
	table->grouped = grouped;
	table->node_count = forest->count;
	*tables = lappend(*tables, table);
	return table;
}

Cell *
cell_table_cells(CellTable *table)
{
	if (table->by_node == NULL)
		table->by_node = new_zeroed_array(Cell, table->node_count);
	return table->by_node;
}

static inline const Pair *
all_pairs(const CellTable *table)
{
	return (const Pair *) table->pairs->keys.entries;
}

/* Finds the cells that updates go to, and returns how many there are. */
static Size
updated_cells(const CellTable *table, Cell **cells)
{
	*cells = table->grouped ? table->by_pair : table->by_node;
	if (*cells == NULL)
		return 0;
	return table->grouped ? table->pairs->keys.count : table->node_count;
}

static void
find_queued_pairs(CellTable *table, int32 *numbers)
{
	Size known;

	if (table->pairs == NULL)
	{
		table->pairs = keymap_create(&word_layout);
		key_list_init(&table->wanted_pairs, &word_layout);
	}
	key_list_clear(&table->wanted_pairs);
	for (int i = 0; i < table->queued; i++)
		key_list_add_word(&table->wanted_pairs,
						  (Pair){.of = {table->queue[i].node, table->queue[i].group}}.word);

	known = table->pairs->keys.count;
	keymap_intern(table->pairs, &table->wanted_pairs, numbers);
	reserve_array(table->by_pair, table->pair_capacity, table->pairs->keys.count);
	memset(table->by_pair + known, 0, (table->pairs->keys.count - known) * sizeof(Cell));
}

void
cell_table_flush(CellTable *table)
{
	CellKind kind = table->kind;
	int count = table->queued;
	int32 numbers[CELL_QUEUE_LENGTH];
	Cell *cells;

	if (count == 0)
		return;

	CHECK_FOR_INTERRUPTS();
	if (table->grouped)
		find_queued_pairs(table, numbers);
	else
		for (int i = 0; i < count; i++)
			numbers[i] = table->queue[i].node;

	cells = table->grouped ? table->by_pair : cell_table_cells(table);
	for (int i = -LOOKAHEAD; i < count; i++)
	{
		if (i + LOOKAHEAD < count)
			prefetch(&cells[numbers[i + LOOKAHEAD]]);
		if (i >= 0)
			cell_add(kind, &cells[numbers[i]], &table->queue[i].value);
	}
	table->queued = 0;
}

void
cell_table_multiply(CellTable *table, int128 factor)
{
	Cell *cells;
	Size count;

	Assert(table->kind == CELL_INTEGER_SUM && !table->updates_ended);
	cell_table_flush(table);
	count = updated_cells(table, &cells);
	for (Size i = 0; i < count; i++)
		cells[i].integer *= factor;
}

void
cell_table_end_updates(CellTable *table, int32 group_count)
{
	Assert(!table->updates_ended);
	cell_table_flush(table);
	table->updates_ended = true;
	if (table->pairs == NULL)
		return;
	keymap_drop_table(table->pairs);
	table->pairs_of_group = buckets_fill(group_count, &all_pairs(table)->of.group,
										 sizeof(Pair) / sizeof(int32), table->pairs->keys.count);
}

void
cell_table_open_group(CellTable *table, int32 group, Slice *slice)
{
	const int32 *numbers = table->pairs_of_group.items;
	Cell *cells;
	int32 end;

	if (table->pairs == NULL)
		return;
	Assert(table->updates_ended);
	cells = cell_table_cells(table);
	end = table->pairs_of_group.start[group + 1];
	for (int32 i = table->pairs_of_group.start[group]; i < end; i++)
	{
		int32 node = all_pairs(table)[numbers[i]].of.node;

		CHECK_FOR_INTERRUPTS();
		if (i + 2 * LOOKAHEAD < end)
		{
			prefetch(&all_pairs(table)[numbers[i + 2 * LOOKAHEAD]]);
			prefetch(&table->by_pair[numbers[i + LOOKAHEAD]]);
			prefetch(&cells[all_pairs(table)[numbers[i + LOOKAHEAD]].of.node]);
		}
		Assert(cell_is_empty(table->kind, &cells[node]));
		cells[node] = table->by_pair[numbers[i]];
		slice_add(slice, node);
	}
}

void
cell_table_close_group(CellTable *table, const Slice *slice)
{
	if (table->by_node == NULL)
		return;
	for (Size i = 0; i < slice->members.count; i++)
		cell_clear(table->kind, &table->by_node[slice->members.nodes[i]]);
}

/* Updates go in parcels, each followed by its wide values. An empty parcel ends the table. */
static void
send_parcel(const CellTable *table, Spool *spool, const CellUpdate *parcel, Size count)
{
	spool_write_array(spool, parcel, count, sizeof(CellUpdate));
	for (Size i = 0; i < count; i++)
		if (cell_is_wide(table->kind, &parcel[i].value))
			spool_write_array(spool, parcel[i].value.number.value.wide,
							  VARSIZE(parcel[i].value.number.value.wide), 1);
}

void
cell_table_send(CellTable *table, Spool *spool)
{
	CellUpdate *parcel = new_array(CellUpdate, UPDATES_PER_PARCEL);
	Size filled = 0;
	Cell *cells;
	Size count;

	cell_table_flush(table);
	count = updated_cells(table, &cells);
	for (Size i = 0; i < count; i++)
	{
		if (table->grouped)
			parcel[filled++] =
				(CellUpdate){cells[i], all_pairs(table)[i].of.node, all_pairs(table)[i].of.group};
		else if (!cell_is_empty(table->kind, &cells[i]))
			parcel[filled++] = (CellUpdate){cells[i], i, 0};

		if (filled == UPDATES_PER_PARCEL || (filled > 0 && i == count - 1))
		{
			send_parcel(table, spool, parcel, filled);
			filled = 0;
		}
	}
	send_parcel(table, spool, parcel, 0);
	pfree(parcel);
}

void
cell_table_receive(CellKind kind, Spool *spool, const int32 *groups, CellUpdateHandler handler,
				   void *argument)
{
	CellUpdate *parcel;
	Size count;

	while ((parcel = spool_read_array(spool, &count, sizeof(CellUpdate))) != NULL)
	{
		for (CellUpdate *update = parcel; update < parcel + count; update++)
		{
			bool wide = cell_is_wide(kind, &update->value);

			if (groups != NULL)
				update->group = groups[update->group];
			if (wide)
				update->value.number.value.wide = spool_read_array(spool, NULL, 1);
			handler(update, argument);
			if (wide)
				pfree(update->value.number.value.wide);
		}
		pfree(parcel);
	}
}
