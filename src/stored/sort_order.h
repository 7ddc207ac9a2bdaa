/* The values of the node table's column sort_order. */
#ifndef HIERROLL_STORED_SORT_ORDER_H
#define HIERROLL_STORED_SORT_ORDER_H

#include "hierarchy/hierarchy.h"
#include "stored/refresh_plan.h"

/*
 * Returns a number for each node, by forest_rank, in rising order. It reads the table's column at
 * that position under the active snapshot, and keeps all its numbers if they are still in order.
 */
extern int64 *sort_order_numbers(const Hierarchy *hierarchy, const StoredTable *table, int column);

#endif
