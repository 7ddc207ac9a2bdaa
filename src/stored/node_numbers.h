/*
 * The node table's columns that number the nodes: sort_order, branch_start and branch_end. Many
 * numberings are right, so unlike the other columns they depend on what is stored. Where a table
 * has all three, the ranges are in outline order, and sort_order repeats branch_start.
 */
#ifndef HIERROLL_STORED_NODE_NUMBERS_H
#define HIERROLL_STORED_NODE_NUMBERS_H

#include "forest/forest.h"
#include "stored/difference.h"

typedef struct NodeNumbers NodeNumbers;

extern NodeNumbers *node_numbers_begin(const Forest *forest, const StoredTable *table);

/* Takes the numbers of a node's stored row. */
extern void node_numbers_take(NodeNumbers *numbers, int32 node, TableRow stored);

/* Numbers all nodes, keeping as many as it can. Sets `changed` for each that had another number. */
extern void node_numbers_mend(NodeNumbers *numbers, bool *changed);

/* Gives the ranges by node, for the caller to mend. Returns false if the table has none. */
extern bool node_numbers_ranges(NodeNumbers *numbers, int64 **starts, int64 **ends);

/* Sets those of the columns that the table has. */
extern void node_numbers_fill(const NodeNumbers *numbers, int32 node, TableRow row);

#endif
