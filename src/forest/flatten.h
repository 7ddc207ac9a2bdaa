/* Each node with its route to a root. */
#ifndef HIERROLL_FOREST_FLATTEN_H
#define HIERROLL_FOREST_FLATTEN_H

#include "forest/forest.h"

typedef struct Flatten Flatten;

typedef struct FlatRow
{
	int32 node;
	int32 depth;		/* -1 unless the node's status is ok */
	const int32 *route; /* depth + 1 nodes, from the root down to the node itself */
} FlatRow;

/*
 * Lists the nodes that are marked, whose ancestors must be too, or all if `marked` is NULL.
 * `longest` is their forest_longest_route, which the caller has held against its limit.
 */
extern Flatten *flatten_create(const Forest *forest, const bool *marked, int32 longest);

/*
 * One row for each route, and one for each broken node. Routes come depth first, so each extends
 * the last one that was a level higher. A route lasts until the next call.
 */
extern bool flatten_next(Flatten *flatten, FlatRow *row);

#endif
