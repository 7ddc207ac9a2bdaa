/*
 * The values of the node table's columns branch_start and branch_end. On a tree, each node has a
 * range of numbers that lies strictly inside its parent's and apart from its siblings'. So a branch
 * is the nodes whose start lies in one range, which a btree finds.
 */
#ifndef HIERROLL_STORED_BRANCH_RANGE_H
#define HIERROLL_STORED_BRANCH_RANGE_H

#include "forest/forest.h"

/* Takes each node's stored numbers, or NO_NUMBER, and leaves all as they are if they nest so. */
extern void branch_ranges_mend(const Forest *forest, int64 *starts, int64 *ends);

#endif
