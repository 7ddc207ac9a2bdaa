/* Puts siblings in a caller's order while a forest is built. Here nodes are numbered as read. */
#ifndef HIERROLL_FOREST_SIBLINGS_H
#define HIERROLL_FOREST_SIBLINGS_H

#include "forest/forest.h"

/* All nodes' edges, and the spanning edge of each. Loops must have been marked. */
typedef struct Spanning
{
	int32 count;
	const Edge *edges;
	int32 edge_count;
	const NodeFlags *flags;
	const int32 *chosen; /* -1 for a root */
} Spanning;

/*
 * Returns a bucket with the children of each node, and then one with the tops of the spanning
 * trees: the roots, and after them the broken ones. `upward` has each node before its parents.
 */
extern Buckets siblings_sort(const Spanning *spanning, const int32 *upward,
							 const SiblingSorter *sorter);

/* Lists each node at the last of its places in the outline, which is after all its parents. */
extern void siblings_outline(Buckets siblings, int32 count, int32 *outline);

#endif
