/* A growing array of node numbers. */
#ifndef HIERROLL_FOREST_NODESET_H
#define HIERROLL_FOREST_NODESET_H

#include "pg/memory.h"

typedef struct NodeSet
{
	int32 *nodes;
	Size count;
	Size capacity;
} NodeSet;

/* Sorts nodes, none negative, into rising order and drops repeats. Returns how many are left. */
extern Size sort_nodes(int32 *nodes, Size count);

/* Whether the nodes are in rising order, without repeats. */
static inline bool
nodes_are_sorted(const int32 *nodes, Size count)
{
	for (Size i = 1; i < count; i++)
		if (nodes[i - 1] >= nodes[i])
			return false;
	return true;
}

/* Ties the set to the current context, wherever it grows. */
static inline void
nodeset_init(NodeSet *set)
{
	*set = (NodeSet){0};
	reserve_array(set->nodes, set->capacity, 1);
}

static inline void
nodeset_add(NodeSet *set, int32 node)
{
	reserve_array(set->nodes, set->capacity, set->count + 1);
	set->nodes[set->count++] = node;
}

static inline void
nodeset_sort(NodeSet *set)
{
	set->count = sort_nodes(set->nodes, set->count);
}

#endif
