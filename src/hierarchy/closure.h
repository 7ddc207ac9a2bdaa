/* Recognises a closure table, which has a row for every ancestor of a node. */
#ifndef HIERROLL_HIERARCHY_CLOSURE_H
#define HIERROLL_HIERARCHY_CLOSURE_H

#include "hierarchy/edges.h"

/* Whether each node in an edge also has a row to itself. The arrays have each row's nodes. */
extern bool edges_are_reflexive(const EdgeSet *set, const int32 *child_of_row,
								const int32 *parent_of_row);

/* Whether there are grandparents, and each node has an edge to those above its nearest parent. */
extern bool edges_are_transitive(const EdgeSet *set);

/* The filter, as an argument, that keeps just the rows of direct parents. */
extern char *closure_filter(const Shape *shape);

#endif
