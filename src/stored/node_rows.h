/* The rows of a hierarchy's node table. */
#ifndef HIERROLL_STORED_NODE_ROWS_H
#define HIERROLL_STORED_NODE_ROWS_H

#include "hierarchy/hierarchy.h"
#include "stored/difference.h"

/* The details that the hierarchy must be read with. */
extern List *node_rows_details(const StoredHierarchy *stored);

/* Compares the table, under the active snapshot, with a row for each node. */
extern void node_rows_compare(const StoredHierarchy *stored, const Hierarchy *hierarchy,
							  Difference *difference);

#endif
