/*
 * One node and those below it, with the values that they have in the whole hierarchy.
 *
 * The nodes are read by index if there is one and they are few, and otherwise with all the others.
 * Callers see no difference: a hierarchy that has at least the branch and all above it, in which
 * the measures' facts are linked to the branch alone.
 */
#ifndef HIERROLL_HIERARCHY_LOADED_BRANCH_H
#define HIERROLL_HIERARCHY_LOADED_BRANCH_H

#include "hierarchy/typed_id.h"

typedef struct LoadedBranch
{
	const Hierarchy *hierarchy;
	int32 top; /* NO_NODE if there is no such node, and the branch is empty */

	/* As in ancestry, a node on a loop is below none and has none below it. */
	const bool *contains; /* by node */
	int32 *nodes;		  /* the same, in the order of forest_by_rank */
	int32 count;

	/* A copy of each measure, to be rolled up in its place. Its filter may spare other facts. */
	List *measures;
} LoadedBranch;

/*
 * As hierarchy_read, but only the problems of the branch and of the nodes above it are refused, or
 * later warned of.
 */
extern LoadedBranch *branch_read(const Shape *shape, const TypedId *top, List *measures);

/* The same, but with all the nodes, so that the given measures can be rolled up too. */
extern LoadedBranch *branch_read_with_rest(const Shape *shape, const TypedId *top, List *measures);

/* The same, for a caller that needs nothing above the branch: no status, depth or other parent. */
extern LoadedBranch *branch_read_alone(const Shape *shape, const TypedId *top, List *measures);

#endif
