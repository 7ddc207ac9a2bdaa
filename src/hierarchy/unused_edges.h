/* The rows that look like edges but give none: those to the node itself, and those from no node. */
#ifndef HIERROLL_HIERARCHY_UNUSED_EDGES_H
#define HIERROLL_HIERARCHY_UNUSED_EDGES_H

#include "hierarchy/edges.h"

/*
 * Lists them as problems, or warns of those that a weighted total lacks. The arrays have each row's
 * nodes, and the set has its edges already.
 */
extern void report_self_edges(EdgeSet *set, const int32 *child_of_row, const int32 *parent_of_row);
extern void report_missing_children(EdgeSet *set, const KeyColumn *children,
									const int32 *child_of_row, const int32 *parent_of_row);

#endif
