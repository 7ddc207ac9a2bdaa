/* The nodes of a hierarchy whose id is the path. */
#ifndef HIERROLL_HIERARCHY_PATH_NODES_H
#define HIERROLL_HIERARCHY_PATH_NODES_H

#include "hierarchy/edges.h"

/*
 * Does the work of ids_assign, and returns each row's node. It adds rows to the table for the
 * paths' prefixes if the shape asks for that, and gives the source a column of the parents' ids.
 */
extern int32 *path_nodes_assign(NodeIds *ids, KeyTable *nodes, const List *weights,
								const KeyList *details, EdgeSource *source);

/* Raises an error if two rows of one node differ in one of the shape's attributes. */
extern void check_attributes_agree(const NodeIds *ids, const int32 *node_of_row,
								   const List *details, const KeyList *values);

#endif
