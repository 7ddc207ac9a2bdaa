/* Drops repeated rows as they are read, so that memory follows the distinct ones. */
#ifndef HIERROLL_HIERARCHY_DISTINCT_ROWS_H
#define HIERROLL_HIERARCHY_DISTINCT_ROWS_H

#include "hierarchy/sibling_order.h"

/*
 * Like key_table_read. Of rows that differ only in the values of order_by, which must be the
 * table's last column, it keeps the first in that order. The order may be NULL.
 */
extern void key_table_read_distinct(KeyTable *table, const Scope *scope, const SqlExpr *filter,
									const SiblingOrder *order);

#endif
