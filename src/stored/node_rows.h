/* The rows of a hierarchy's node table. */
#ifndef HIERROLL_STORED_NODE_ROWS_H
#define HIERROLL_STORED_NODE_ROWS_H

#include "hierarchy/hierarchy.h"
#include "stored/node_numbers.h"

typedef struct NodeRows NodeRows;

/* The details that the hierarchy must be read with. */
extern List *node_rows_details(const StoredHierarchy *stored);

/* Refuses a hierarchy that is too deep, or has too many ancestors, to be stored. */
extern void node_rows_check_size(const Hierarchy *hierarchy);

/* These put one node's row into the difference's fresh row. That is made in the current context. */
extern NodeRows *node_rows_begin(const StoredHierarchy *stored, const Hierarchy *hierarchy,
								 Difference *difference, NodeNumbers *numbers);
extern void node_rows_fill(const NodeRows *rows, int32 node);

/* Compares the table, under the active snapshot, with a row for each node. */
extern void node_rows_compare(const StoredHierarchy *stored, const Hierarchy *hierarchy,
							  Difference *difference);

#endif
