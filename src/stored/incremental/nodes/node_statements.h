/* A statement is what a row says of its node: the values of some expressions, by their bytes. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_NODE_STATEMENTS_H
#define HIERROLL_STORED_INCREMENTAL_NODES_NODE_STATEMENTS_H

#include "stored/incremental/changes/net_changes.h"
#include "stored/incremental/changes/row_counts.h"

/* Counts how many more rows that pass the node_filter make each statement now than before. */
extern RowCounts *statements_net(const Shape *shape, const Changes *changes,
								 const TableChanges *nodes, const List *expressions);

#endif
