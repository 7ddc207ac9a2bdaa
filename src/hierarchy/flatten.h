/* Each node with its route to a root. */
#ifndef HIERROLL_HIERARCHY_FLATTEN_H
#define HIERROLL_HIERARCHY_FLATTEN_H

#include "hierarchy/hierarchy.h"

typedef struct Flatten Flatten;

typedef struct FlatRow
{
	int32 node;
	int32 depth;		/* -1 unless the node's status is ok */
	const int32 *route; /* depth + 1 nodes, from the root down to the node itself */
} FlatRow;

/* Refuses a hierarchy that is too deep or has too many routes. */
extern Flatten *flatten_begin(const Hierarchy *hierarchy);

/*
 * One row for each route, and one for each broken node. Routes come depth first, so each extends
 * the last one that was a level higher. A route lasts until the next call.
 */
extern bool flatten_next(Flatten *flatten, FlatRow *row);

#endif
