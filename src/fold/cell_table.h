/*
 * A cell for each node, or for each pair of node and group that anything was posted to.
 *
 * Updates wait in a queue so that their cells can be fetched together. When all are in, the book
 * is opened at one group after another, and then looks the same with groups as without.
 */
#ifndef HIERROLL_FOLD_CELL_TABLE_H
#define HIERROLL_FOLD_CELL_TABLE_H

#include "nodes/pg_list.h"

#include "fold/cell.h"
#include "fold/slice.h"
#include "forest/keymap.h"

#define CELL_QUEUE_LENGTH 512

typedef struct CellUpdate
{
	Cell value;
	int32 node;
	int32 group;
} CellUpdate;

typedef struct CellTable
{
	CellKind kind;
	bool grouped;
	int32 node_count;
	Cell *by_node; /* of the open group; NULL until something is there */

	KeyMap *pairs; /* NULL until something is posted to a group */
	Cell *by_pair;
	Size pair_capacity;
	KeyList wanted_pairs;
	Buckets pairs_of_group;

	int queued;
	CellUpdate queue[CELL_QUEUE_LENGTH];
} CellTable;

typedef void (*CellUpdateHandler)(const CellUpdate *update, void *argument);

/* Adds the new book to the list. */
extern CellTable *cell_table_create(CellKind kind, const Forest *forest, bool grouped,
									List **tables);
extern void cell_table_flush(CellTable *table);

/* Multiplies every cell of an integer book. */
extern void cell_table_multiply(CellTable *table, int128 factor);

extern void cell_table_end_updates(CellTable *table, int32 group_count);
extern void cell_table_open_group(CellTable *table, int32 group, Slice *slice);
extern void cell_table_close_group(CellTable *table, const Slice *slice);

/* by_node, made if need be. */
extern Cell *cell_table_cells(CellTable *table);

/* `groups` maps the sender's group numbers to ours. */
extern void cell_table_send(CellTable *table, Spool *spool);
extern void cell_table_receive(CellKind kind, Spool *spool, const int32 *groups,
							   CellUpdateHandler handler, void *argument);

static inline void
cell_table_update(CellTable *table, int32 group, int32 node, const Cell *value)
{
	table->queue[table->queued++] = (CellUpdate){*value, node, group};

	/* A wide value is only borrowed. */
	if (table->queued == CELL_QUEUE_LENGTH || cell_is_wide(table->kind, value))
		cell_table_flush(table);
}

/* The same for an integer, which then stays in registers. */
static inline void
cell_table_update_integer(CellTable *table, int32 group, int32 node, int128 value)
{
	CellUpdate *update = &table->queue[table->queued];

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
