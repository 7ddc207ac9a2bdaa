/* Picks each node's way up where nodes may have several. They are numbered as read. */
#ifndef HIERROLL_FOREST_SPANNING_H
#define HIERROLL_FOREST_SPANNING_H

#include "forest/forest.h"

/*
 * Fills chosen[] with an edge for each node, or -1 for a root, and marks the nodes on loops.
 * Returns the nodes in an order that has each before all its descendants.
 */
extern int32 *choose_edges(int32 count, const Edge *edges, int32 edge_count, CompareIds compare,
						   void *argument, NodeFlags *flags, int32 *chosen);

static inline bool
edge_is_passable(Edge edge, const NodeFlags *flags)
{
	return edge.parent >= 0 && !flags[edge.parent].on_loop && !flags[edge.child].on_loop;
}

#endif
