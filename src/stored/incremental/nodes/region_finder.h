/* What the two ways to find a region share: that by parents or edges, and that by paths. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_REGION_FINDER_H
#define HIERROLL_STORED_INCREMENTAL_NODES_REGION_FINDER_H

#include "stored/incremental/nodes/region.h"

#define NO_INDEX_AROUND_NODES "no index leads from the changed nodes to those around them"
#define TOO_MANY_NODES "so many nodes are concerned that a scan is cheaper"

typedef struct RegionFinder
{
	const RefreshPlan *plan;
	const Shape *shape;
	Changes *changes;
	const TableChanges *nodes;
	const TableChanges *edges; /* the nodes, where their rows name the parents */
	int64 limit;			   /* of the nodes in a region */
} RegionFinder;

/* Each way has these. The first must find no obstacle before the others are called. */
typedef struct RegionWay
{
	const char *(*obstacle)(const RegionFinder *finder, List **missing_indexes);
	Region (*find)(const RegionFinder *finder, RegionExtras extras);
	Region (*add_linked_nodes)(const RegionFinder *finder, Region region, const List *linked);
} RegionWay;

extern const RegionWay parent_way;
extern const RegionWay path_way;

/* The keys are NULL for the whole hierarchy. The edges are not used unless the shape has any. */
extern Region region_of_rows(const RegionFinder *finder, const RowStore *keys, RowVersions nodes,
							 RowVersions edges);

/* A query for the keys that the LinkedRows may link to. `node_key` selects a node's. */
extern char *linked_keys_sql(const RegionFinder *finder, const List *linked, const char *node_key);

#endif
