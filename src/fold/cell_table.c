/* Applies queued updates to cells, opens groups, and moves cell tables between processes. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/cell_table.h"
#include "pg/compat.h"

#define LOOKAHEAD 32
#define UPDATES_PER_PARCEL 16384

/* A shorter log is not worth adding up. */
#define MIN_COMBINED_LOG 64

/* A log that is still half full when it has been added up gets this many times its length. */
#define LOG_GROWTH 3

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

/* Leaves one update for each node. */
static void
combine_log(CellTable *table, GroupLog *log)
{
	CellUpdate *updates = log->updates;
	uint32 kept = 0;

	if (table->places == NULL)
		table->places = new_zeroed_array(uint32, table->node_count);
	for (Size i = 0; i < log->count; i++)
	{
		uint32 *place = &table->places[updates[i].node];

		CHECK_FOR_INTERRUPTS();
		if (i + 2 * LOOKAHEAD < log->count)
		{
			uint32 later = table->places[updates[i + LOOKAHEAD].node];

			prefetch(&table->places[updates[i + 2 * LOOKAHEAD].node]);
			prefetch(&updates[later - (later > 0)]);
		}
		if (*place == 0)
		{
			updates[kept] = updates[i];
			*place = ++kept;
		}
		else
		{
			cell_add(table->kind, &updates[*place - 1].value, &updates[i].value);
			cell_clear(table->kind, &updates[i].value);
		}
	}
	for (uint32 i = 0; i < kept; i++)
		table->places[updates[i].node] = 0;
	log->count = kept;
}

/* A new array, unlike one that is lengthened, gets huge pages. */
static pg_noinline void
make_room_in_log(CellTable *table, GroupLog *log)
{
	CellUpdate *old = log->updates;

	if (log->count >= MIN_COMBINED_LOG)
		combine_log(table, log);
	if (log->count < log->capacity / 2)
		return;
	log->capacity = Max(LOG_GROWTH * log->count, 2);
	log->updates = new_array(CellUpdate, log->capacity);
	if (old == NULL)
		return;
	memcpy(log->updates, old, log->count * sizeof(CellUpdate));
	pfree(old);
}

static void
log_queued_updates(CellTable *table)
{
	const CellUpdate *end = table->queue + table->queued;
	Size known = table->log_count;
	int32 highest = 0;

	for (const CellUpdate *update = table->queue; update < end; update++)
		highest = Max(highest, update->group);
	reserve_array(table->logs, table->log_count, highest + 1);
	memset(table->logs + known, 0, (table->log_count - known) * sizeof(GroupLog));

	for (const CellUpdate *update = table->queue; update < end; update++)
	{
		GroupLog *log = &table->logs[update->group];
		CellUpdate *logged;

		if (update + LOOKAHEAD < end)
		{
			const GroupLog *later = &table->logs[update[LOOKAHEAD / 2].group];

			prefetch(&table->logs[update[LOOKAHEAD].group]);
			prefetch(later->updates ? later->updates + later->count : NULL);
		}
		if (unlikely(log->count == log->capacity))
			make_room_in_log(table, log);
		logged = &log->updates[log->count++];
		*logged = *update;
		if (unlikely(cell_is_wide(table->kind, &update->value)))
		{
			logged->value = (Cell){0};
			cell_add(table->kind, &logged->value, &update->value);
		}
	}
}

static void
apply_updates(CellTable *table, const CellUpdate *updates, Size count)
{
	CellKind kind = table->kind;
	Cell *cells = cell_table_cells(table);

	for (Size i = 0; i < Min(count, LOOKAHEAD); i++)
		prefetch(&cells[updates[i].node]);
	for (Size i = 0; i < count; i++)
	{
		if (i + LOOKAHEAD < count)
			prefetch(&cells[updates[i + LOOKAHEAD].node]);
		cell_add(kind, &cells[updates[i].node], &updates[i].value);
	}
}

void
cell_table_flush(CellTable *table)
{
	if (table->queued == 0)
		return;

	CHECK_FOR_INTERRUPTS();
	if (table->grouped)
		log_queued_updates(table);
	else
		apply_updates(table, table->queue, table->queued);
	table->queued = 0;
}

void
cell_table_multiply(CellTable *table, int128 factor)
{
	Assert(table->kind == CELL_INTEGER_SUM && !table->updates_ended);
	cell_table_flush(table);
	for (int32 node = 0; table->by_node != NULL && node < table->node_count; node++)
		table->by_node[node].integer *= factor;
	for (Size group = 0; group < table->log_count; group++)
		for (uint32 i = 0; i < table->logs[group].count; i++)
			table->logs[group].updates[i].value.integer *= factor;
}

void
cell_table_end_updates(CellTable *table)
{
	Assert(!table->updates_ended);
	cell_table_flush(table);
	table->updates_ended = true;
	if (table->places != NULL)
		pfree(table->places);
	table->places = NULL;
}

void
cell_table_list_group(const CellTable *table, int32 group, Slice *slice)
{
	CHECK_FOR_INTERRUPTS();
	for (uint32 i = 0; group < table->log_count && i < table->logs[group].count; i++)
		slice_add(slice, table->logs[group].updates[i].node);
}

void
cell_table_open_group(CellTable *table, int32 group, Slice *slice)
{
	GroupLog *log;

	if (group >= table->log_count || table->logs[group].count == 0)
		return;
	Assert(table->updates_ended);
	log = &table->logs[group];
	for (Size first = 0; first < log->count; first += CELL_QUEUE_LENGTH)
	{
		CellUpdate *updates = log->updates + first;
		Size count = Min(CELL_QUEUE_LENGTH, log->count - first);

		CHECK_FOR_INTERRUPTS();
		apply_updates(table, updates, count);
		for (Size i = 0; i < count; i++)
		{
			slice_add(slice, updates[i].node);
			if (cell_is_wide(table->kind, &updates[i].value))
				cell_clear(table->kind, &updates[i].value);
		}
	}
	pfree(log->updates);
	*log = (GroupLog){0};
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

static inline void
send_update(const CellTable *table, Spool *spool, CellUpdate *parcel, Size *filled,
			const CellUpdate *update)
{
	parcel[(*filled)++] = *update;
	if (*filled < UPDATES_PER_PARCEL)
		return;
	send_parcel(table, spool, parcel, *filled);
	*filled = 0;
}

void
cell_table_send(CellTable *table, Spool *spool)
{
	CellUpdate *parcel = new_array(CellUpdate, UPDATES_PER_PARCEL);
	Size filled = 0;

	/* Applying the few updates that a table may have had would allocate all its cells. */
	for (int i = 0; i < table->queued; i++)
		send_update(table, spool, parcel, &filled, &table->queue[i]);
	for (int32 node = 0; table->by_node != NULL && node < table->node_count; node++)
		if (!cell_is_empty(table->kind, &table->by_node[node]))
			send_update(table, spool, parcel, &filled, &(CellUpdate){table->by_node[node], node});
	for (Size group = 0; group < table->log_count; group++)
		for (uint32 i = 0; i < table->logs[group].count; i++)
			send_update(table, spool, parcel, &filled, &table->logs[group].updates[i]);
	if (filled > 0)
		send_parcel(table, spool, parcel, filled);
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
