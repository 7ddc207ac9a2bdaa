/* Finds the nodes that are on loops. Here nodes are numbered as read. */
#ifndef HIERROLL_FOREST_LOOPS_H
#define HIERROLL_FOREST_LOOPS_H

#include "forest/forest.h"

/* Sets on_loop for each node that is its own ancestor. */
extern void mark_loops(int32 count, const Edge *edges, int32 edge_count, NodeFlags *flags);

#endif
