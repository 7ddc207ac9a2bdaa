/* The nodes that missing_parents => 'add' makes of a parent column or an edge table. */
#ifndef HIERROLL_HIERARCHY_ADDED_PARENTS_H
#define HIERROLL_HIERARCHY_ADDED_PARENTS_H

#include "hierarchy/edges.h"

/* Adds a row to the nodes for each missing parent. Call it before the ids are assigned. */
extern void add_missing_parents(const EdgeSource *source, KeyTable *nodes, const List *weights);

#endif
