/* Orders siblings by order_by, for forest_build. Here nodes are numbered as read. */
#ifndef HIERROLL_HIERARCHY_SIBLING_ORDER_H
#define HIERROLL_HIERARCHY_SIBLING_ORDER_H

#include "forest/forest.h"
#include "hierarchy/ids.h"

typedef struct SiblingOrder SiblingOrder;

/* Adds the keys of order_by to what is read of the nodes, as one column. */
extern SiblingOrder *sibling_order_select(const Shape *shape, KeyTable *nodes);
extern KeyColumn *sibling_order_column(const SiblingOrder *order);

/* Compares two keys in the column's layout. */
extern bool sibling_order_precedes(const SiblingOrder *order, const uint64 *a, const uint64 *b);

/* A node that no row of the column names is an added one. The sorter lasts until the end. */
extern const SiblingSorter *sibling_order_begin(SiblingOrder *order, const int32 *node_of_row,
												const NodeIds *ids);
extern void sibling_order_end(SiblingOrder *order);

#endif
