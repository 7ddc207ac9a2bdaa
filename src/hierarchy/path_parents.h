/* Each row's parent, where a hierarchy is given by paths. */
#ifndef HIERROLL_HIERARCHY_PATH_PARENTS_H
#define HIERROLL_HIERARCHY_PATH_PARENTS_H

#include "hierarchy/edges.h"

/*
 * Returns a column of the parents' paths, and frees `given`. Fills `found` with the node of each
 * key in that column, or NO_KEY. Only the paths of missing parents are kept; the others are empty.
 */
extern KeyColumn *path_parents(EdgeSet *set, const int32 *child_of_row, KeyColumn *given,
							   int32 *found);

#endif
