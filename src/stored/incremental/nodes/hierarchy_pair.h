/* The same part of a hierarchy, as it was at the last refresh and as it is now. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_HIERARCHY_PAIR_H
#define HIERROLL_STORED_INCREMENTAL_NODES_HIERARCHY_PAIR_H

#include "hierarchy/hierarchy.h"
#include "stored/incremental/changes/row_versions.h"

#define NODES_ARE_REFUSED "the changed nodes are no hierarchy on their own"

typedef struct HierarchyPair
{
	const Hierarchy *versions[VERSIONS]; /* one and the same, if the nodes have not changed */

	/* For each node of a version, the node with its id in the other, or NO_NODE. */
	const int32 *twins[VERSIONS];
} HierarchyPair;

/*
 * Reads each shape with its list of measures. Returns NULL if either is refused: a full refresh
 * then says what is wrong, or finds that only this part looked so.
 */
extern HierarchyPair *hierarchy_pair_read(const Shape *const shapes[VERSIONS],
										  List *const measures[VERSIONS], List *details);

extern HierarchyPair *hierarchy_pair_of_one(const Hierarchy *hierarchy);

static inline Version
other_version(Version version)
{
	return version == VERSION_NOW ? VERSION_BEFORE : VERSION_NOW;
}

/* The node may be NO_NODE. */
static inline int32
node_twin(const HierarchyPair *pair, Version version, int32 node)
{
	return pair->twins[version] == NULL || node == NO_NODE ? node : pair->twins[version][node];
}

/*
 * Whether the node's rows of values change even if it has no facts: it comes or goes, its id is
 * spelled otherwise, or it joins or leaves a loop.
 */
extern bool node_is_recast(const HierarchyPair *pair, Version version, int32 node);

/* Whether the node has the parent that its twin has, or both have none. */
extern bool node_keeps_parent(const HierarchyPair *pair, Version version, int32 node);

/* Offers the shown ids of a version's nodes, in the column `id`. */
extern RowStore *hierarchy_offer_ids(Changes *changes, const Hierarchy *hierarchy);

#endif
