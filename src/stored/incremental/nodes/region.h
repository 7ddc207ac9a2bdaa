/*
 * The part of a hierarchy that changed nodes and edges can affect, in both versions: those nodes,
 * all below them, and all above any of these. Whatever is worked out for a node of the region from
 * the nodes above it is as in the whole. The region of a small hierarchy may be all of it.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_REGION_H
#define HIERROLL_STORED_INCREMENTAL_NODES_REGION_H

#include "stored/incremental/changes/row_versions.h"

typedef struct Region
{
	const char *obstacle; /* why it cannot be found at less cost than a full refresh; or NULL */
	const Shape *shapes[VERSIONS];
	const RowStore *keys; /* of its nodes, as its way holds them; NULL if it is the whole */

	/* The ids of the nodes whose own rows give them another label, order, parent or weight. */
	const RowStore *restated;
} Region;

/* What a region must have besides, for the node table to be compared with it. */
typedef enum RegionExtras
{
	REGION_PLAIN,
	REGION_SIBLINGS, /* of each changed node that has a parent */
	REGION_ALL_SIBLINGS
} RegionExtras;

/* Whether the changed rows may have changed the nodes or the edges. Call it before the others. */
extern bool nodes_have_changed(const RefreshPlan *plan, Changes *changes);

/* A node that has lost a child keeps one of its other children, which shows that it is no leaf. */
extern Region region_find(const RefreshPlan *plan, Changes *changes, RegionExtras extras);

/* Adds the nodes that some facts are linked to, given as LinkedRows. Siblings are in no order. */
extern Region region_with_linked_nodes(const RefreshPlan *plan, Changes *changes, Region region,
									   const List *linked);

#endif
