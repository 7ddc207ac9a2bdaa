/* The pass from the top down, which gives each node a value made from those of its parents. */
#ifndef HIERROLL_FOREST_DESCEND_H
#define HIERROLL_FOREST_DESCEND_H

#include "forest/forest.h"

/* Passes a value down one edge. `parent` is the child's nth, in the order of forest_parents. */
typedef void (*DescendStep)(int32 parent, int32 child, int nth, void *argument);

/*
 * Calls the step once for each edge in the branch under `top`, or in the whole forest if that is
 * NO_NODE. All edges into a node come before any edge out of it, so a parent's value is final
 * when it is passed on. The caller gives the top, or the roots, their values beforehand.
 */
extern void descend(const Forest *forest, int32 top, DescendStep step, void *argument);

/* The next two count the routes to the nodes that are marked, or to all if `marked` is NULL. */

/* The number of steps in the longest route, over all parents. */
extern int32 forest_longest_route(const Forest *forest, const bool *marked);

/* The number of routes from a root beyond one for each node. It is exact up to PG_INT32_MAX. */
extern int64 forest_extra_routes(const Forest *forest, const bool *marked);

#endif
