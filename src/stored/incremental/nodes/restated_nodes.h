/* Tells the changes of a node's row that concern its whole branch from those that do not. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_RESTATED_NODES_H
#define HIERROLL_STORED_INCREMENTAL_NODES_RESTATED_NODES_H

#include "stored/incremental/changes/net_changes.h"

/*
 * Returns the nodes that came or went, or have another label, order, parent or weight. A row has
 * the shown id, the key in a walk's columns, and any hierroll_path. A node may have several.
 */
extern RowStore *restated_nodes_find(const RefreshPlan *plan, Changes *changes,
									 const TableChanges *nodes);

#endif
