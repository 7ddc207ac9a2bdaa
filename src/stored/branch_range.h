/*
 * The values of the node table's columns branch_start and branch_end. On a tree, each node has a
 * range of numbers that lies strictly inside its parent's and apart from its siblings'. So a branch
 * is the nodes whose start lies in one range, which a btree finds.
 */
#ifndef HIERROLL_STORED_BRANCH_RANGE_H
#define HIERROLL_STORED_BRANCH_RANGE_H

#include "forest/forest.h"

#define WIDEST_BRANCH_GAP 1000000000

/* Nodes that come after their siblings take this fraction of the room, since the next will too. */
#define BRANCH_GAP_DIVISOR 16

/*
 * Takes each node's stored numbers, or NO_NUMBER, and leaves all as they are if they nest so. With
 * `is_ordered`, siblings' ranges are in the forest's order.
 */
extern void branch_ranges_mend(const Forest *forest, int64 *starts, int64 *ends, bool is_ordered);

#endif
