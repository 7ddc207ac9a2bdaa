/*
 * The node table's columns that number the nodes: sort_order, branch_start and branch_end. Many
 * numberings are right, so unlike the other columns they depend on what is stored.
 */
#ifndef HIERROLL_STORED_NODE_NUMBERS_H
#define HIERROLL_STORED_NODE_NUMBERS_H

#include "hierarchy/hierarchy.h"
#include "stored/difference.h"

typedef struct NodeNumbers NodeNumbers;

/* Reads the table's numbers under the active snapshot, and keeps as many as it can. */
extern NodeNumbers *node_numbers_make(const Hierarchy *hierarchy, const StoredTable *table);

/* Sets those of the columns that the table has. */
extern void node_numbers_fill(const NodeNumbers *numbers, int32 node, TableRow row);

#endif
