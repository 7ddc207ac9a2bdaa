/* The place of each node among its siblings, by order_by. Here nodes are numbered as read. */
#ifndef HIERROLL_HIERARCHY_SIBLING_ORDER_H
#define HIERROLL_HIERARCHY_SIBLING_ORDER_H

#include "hierarchy/edges.h"

/* Adds the rank of each row to what is read of the nodes. */
extern KeyColumn *sibling_order_select(const Shape *shape, KeyTable *nodes);

/* Returns a rank for each node, of which the lower comes first. It frees the column. */
extern int32 *sibling_order_ranks(KeyColumn *row_ranks, const int32 *node_of_row,
								  const EdgeSet *edges);

#endif
