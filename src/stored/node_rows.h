/* The rows of a hierarchy's node table. */
#ifndef HIERROLL_STORED_NODE_ROWS_H
#define HIERROLL_STORED_NODE_ROWS_H

#include "hierarchy/hierarchy.h"
#include "stored/difference.h"

/* The node of a row of any stored table, all of which begin with node_id; or NO_NODE. */
static inline int32
stored_row_node(const Hierarchy *hierarchy, TableRow row)
{
	return row.nulls[0] ? NO_NODE : hierarchy_find(hierarchy, row.values[0]);
}

/* The details that the hierarchy must be read with. */
extern List *node_rows_details(const StoredHierarchy *stored);

/* Compares the table, under the active snapshot, with a row for each node. */
extern void node_rows_compare(const StoredHierarchy *stored, const Hierarchy *hierarchy,
							  Difference *table);

#endif
