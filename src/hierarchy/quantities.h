/* How much of each node one of a node above it holds. */
#ifndef HIERROLL_HIERARCHY_QUANTITIES_H
#define HIERROLL_HIERARCHY_QUANTITIES_H

#include "utils/numeric.h"

#include "hierarchy/hierarchy.h"

/*
 * For each node, the sum over its routes from `top` of the product of the weights on each; NULL
 * outside that branch. A measure without a weight counts a node once, so each then has 1.
 */
extern Numeric *branch_quantities(const Hierarchy *hierarchy, const Measure *measure, int32 top);

#endif
