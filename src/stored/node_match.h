/* Compares stored rows with fresh ones, where each node should have exactly one row. */
#ifndef HIERROLL_STORED_NODE_MATCH_H
#define HIERROLL_STORED_NODE_MATCH_H

#include "hierarchy/hierarchy.h"
#include "stored/difference.h"

typedef struct NodeMatch NodeMatch;

/* Puts the node's row into the difference's fresh row. What it allocates lasts for that row. */
typedef void (*FillNodeRow)(int32 node, void *argument);

extern NodeMatch *node_match_begin(const Hierarchy *hierarchy, Difference *difference,
								   FillNodeRow fill, void *argument);

/*
 * Takes each stored row. One that has no node, or is its node's second, is extra. This is a
 * RowHandler for stored_rows_select, whose argument is the match.
 */
extern void node_match_row(TupleTableSlot *row, void *argument);

/* Adds the rows of the nodes that had none, and frees the match. */
extern void node_match_finish(NodeMatch *match, const char *phase);

/* The node of a row of any stored table, all of which begin with node_id; or NO_NODE. */
static inline int32
stored_row_node(const Hierarchy *hierarchy, TableRow row)
{
	return row.nulls[0] ? NO_NODE : hierarchy_find(hierarchy, row.values[0]);
}

#endif
