/* How the nodes have changed since the last refresh, and what follows for the node table. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_NODE_DELTA_H
#define HIERROLL_STORED_INCREMENTAL_NODES_NODE_DELTA_H

#include "stored/incremental/nodes/hierarchy_pair.h"
#include "stored/incremental/nodes/region.h"

typedef struct NodeDelta
{
	const char *full_reason; /* if it is set, nothing else is */
	Region region;
	const HierarchyPair *pair; /* read with all the plan's measures, and the node table's details */

	/* Why the whole node table must be compared, though the measures can follow; or NULL. */
	const char *table_reason;

	int64 added_nodes; /* these two may be negative */
	int64 added_broken_nodes;
} NodeDelta;

/* Returns NULL if they have not changed. It reads under the active snapshot, and writes nothing. */
extern NodeDelta *node_delta_compute(const RefreshPlan *plan, Changes *changes);

/* Marks the nodes of the present version that are in the region's `restated`. */
extern bool *node_delta_restated(const NodeDelta *delta);

/* Whether it may have to change places with its siblings. `restated` is as marked above. */
extern bool node_may_be_reordered(const HierarchyPair *pair, const bool *restated, int32 node);

#endif
