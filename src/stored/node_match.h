/* Matches stored rows to nodes, where each node should have exactly one row. */
#ifndef HIERROLL_STORED_NODE_MATCH_H
#define HIERROLL_STORED_NODE_MATCH_H

#include "hierarchy/hierarchy.h"
#include "stored/difference.h"

typedef struct NodeMatch NodeMatch;

/* Puts the node's row into the difference's fresh row. What it allocates lasts for that row. */
typedef void (*FillNodeRow)(int32 node, void *argument);

extern NodeMatch *node_match_begin(const Hierarchy *hierarchy, Difference *difference,
								   FillNodeRow fill, void *argument);

/* Returns a stored row's node. A row that has none, or is its node's second, is made extra. */
extern int32 node_match_row(NodeMatch *match, TableRow stored);

/* Postpones the rows of the nodes that had none. */
extern void node_match_finish(NodeMatch *match, const char *phase);

/* The node of a row of any stored table, all of which begin with node_id; or NO_NODE. */
static inline int32
stored_row_node(const Hierarchy *hierarchy, TableRow row)
{
	return row.nulls[0] ? NO_NODE : hierarchy_find(hierarchy, row.values[0]);
}

#endif
