/*
 * A cell for each node, or for each pair of node and group that has had an update.
 *
 * Updates wait in a queue so that their cells can be fetched together. When all are in, the table
 * is opened at one group after another, and then looks the same with groups as without.
 *
 * With groups, an update is just appended to its group's log, which takes no lookup. Whenever a log
 * is full, the updates of each node are added up, so its length follows the nodes and not the
 * facts.
 */
#ifndef HIERROLL_FOLD_CELL_TABLE_H
#define HIERROLL_FOLD_CELL_TABLE_H

#include "nodes/pg_list.h"

#include "fold/cell.h"
#include "fold/slice.h"

#define CELL_QUEUE_LENGTH 512

typedef struct CellUpdate
{
	Cell value;
	int32 node;
	int32 group;
} CellUpdate;

typedef struct GroupLog
{
	CellUpdate *updates; /* these own their wide values */
	uint32 count;
	uint32 capacity;
} GroupLog;

typedef struct CellTable
{
	CellKind kind;
	bool grouped;
	bool updates_ended;
	int32 node_count;
	Cell *by_node; /* of the open group; NULL until something is there */

	GroupLog *logs; /* by group; the last groups have none until they have an update */
	Size log_count;
	uint32 *places; /* by node, while a log is added up: its place there, plus one; else zeros */

	int queued;
	CellUpdate queue[CELL_QUEUE_LENGTH];
} CellTable;

typedef void (*CellUpdateHandler)(const CellUpdate *update, void *argument);

/* Appends the new table to `tables`, through which the fold opens all of them at each group. */
extern CellTable *cell_table_create(CellKind kind, const Forest *forest, bool grouped,
									List **tables);

/* Applies the updates that wait in the queue. */
extern void cell_table_flush(CellTable *table);

/* Multiplies every cell of a table of integer sums. */
extern void cell_table_multiply(CellTable *table, int128 factor);

/* After this the table takes no more updates, and its groups can be opened. */
extern void cell_table_end_updates(CellTable *table);

/* Adds the nodes of the group's cells to the slice. */
extern void cell_table_list_group(const CellTable *table, int32 group, Slice *slice);

/* Opening moves the group's cells to by_node, and adds their nodes to the slice. */
extern void cell_table_open_group(CellTable *table, int32 group, Slice *slice);
extern void cell_table_close_group(CellTable *table, const Slice *slice);

/* Returns by_node, and allocates it if this is its first use. */
extern Cell *cell_table_cells(CellTable *table);

/* `groups` maps the sender's group numbers to ours. */
extern void cell_table_send(CellTable *table, Spool *spool);
extern void cell_table_receive(CellKind kind, Spool *spool, const int32 *groups,
							   CellUpdateHandler handler, void *argument);

static inline bool
cell_table_can_update(const CellTable *table, int32 group, int32 node)
{
	return !table->updates_ended && node >= 0 && node < table->node_count &&
		   (table->grouped ? group >= 0 : group == 0);
}

/* Adds the value to a cell, by the next flush at the latest. */
static inline void
cell_table_update(CellTable *table, int32 group, int32 node, const Cell *value)
{
	Assert(cell_table_can_update(table, group, node));
	table->queue[table->queued++] = (CellUpdate){*value, node, group};

	/* The queue only borrows a wide value, so it is applied before the caller can free it. */
	if (table->queued == CELL_QUEUE_LENGTH || cell_is_wide(table->kind, value))
		cell_table_flush(table);
}

/* The same for an integer, which then stays in registers. */
static inline void
cell_table_update_integer(CellTable *table, int32 group, int32 node, int128 value)
{
	CellUpdate *update = &table->queue[table->queued];

	Assert(table->kind == CELL_INTEGER_SUM && cell_table_can_update(table, group, node));
	update->value.integer = value;
	update->node = node;
	update->group = group;
	if (++table->queued == CELL_QUEUE_LENGTH)
		cell_table_flush(table);
}

/* A node's cell in the open group. */
static inline const Cell *
cell_table_cell(const CellTable *table, int32 node)
{
	static const Cell empty = {0};

	return table->by_node ? &table->by_node[node] : &empty;
}

#endif
