/* Chooses the way to find a region, and takes all of a small hierarchy where that way fails. */
#include "postgres.h"

#include "argument/link_key.h"
#include "hierarchy/key_walk.h"
#include "pg/strings.h"
#include "stored/incremental/changes/index_need.h"
#include "stored/incremental/nodes/derived_nodes.h"
#include "stored/incremental/nodes/linked_shape.h"
#include "stored/incremental/nodes/path_changes.h"
#include "stored/incremental/nodes/region_finder.h"

/* Beyond this share of the nodes, looking each up and then its facts costs more than a scan. */
#define LARGEST_SHARE 0.1
#define SMALLEST_LIMIT 2500

static const RegionWay *
way_of(const Shape *shape)
{
	return shape->path ? &path_way : &parent_way;
}

/* The changed rows of the nodes' source, whichever watch has logged them. */
static TableChanges *
node_changes(const RefreshPlan *plan, const Changes *changes)
{
	return changes_of(changes, nodes_are_paths_of_facts(plan) ? WATCH_FACTS : WATCH_SHAPE,
					  plan->stored->shape->nodes);
}

static RegionFinder
finder_create(const RefreshPlan *plan, Changes *changes)
{
	const Shape *shape = plan->stored->shape;
	const TableChanges *nodes = node_changes(plan, changes);

	if (nodes->telling != NULL)
		nodes = nodes->telling;
	return (RegionFinder){plan,
						  shape,
						  changes,
						  nodes,
						  shape->edges ? changes_of(changes, WATCH_SHAPE, shape->edges) : nodes,
						  SMALLEST_LIMIT + plan->last_findings->nodes * LARGEST_SHARE};
}

bool
nodes_have_changed(const RefreshPlan *plan, Changes *changes)
{
	RegionFinder finder = finder_create(plan, changes);
	TableChanges *nodes = node_changes(plan, changes);
	List *unheeded = NIL;

	if (rowstore_count(finder.nodes->rows) == 0 && rowstore_count(finder.edges->rows) == 0)
		return false;
	if (nodes_are_paths_of_facts(plan) && !paths_may_have_changed(plan, changes, nodes))
		return false;
	if (!finder.shape->id_is_path || path_way.obstacle(&finder, &unheeded) != NULL)
		return true;
	nodes->telling = path_changes_that_tell(plan, changes, nodes);
	return rowstore_count(nodes->telling->rows) > 0;
}

Region
region_of_rows(const RegionFinder *finder, const RowStore *keys, RowVersions nodes,
			   RowVersions edges)
{
	Region region = {.keys = keys};

	if (!row_versions_are_whole(nodes) || !row_versions_are_whole(edges))
		return (Region){TOO_MANY_CHANGES};
	for (Version version = 0; version < VERSIONS; version++)
	{
		Shape *shape = shape_over_rows(finder->shape, finder->changes, nodes.rows[version]->name,
									   edges.rows[version]->name);

		shape->is_narrowed = keys != NULL;
		region.shapes[version] = shape;
	}
	return region;
}

static Region
whole_if_small(const RegionFinder *finder, Region region)
{
	const Shape *shape = finder->shape;
	RowVersions nodes;

	if (region.obstacle == NULL || !source_is_small(shape->nodes) ||
		(shape->edges != NULL && !source_is_small(shape->edges)))
		return region;
	nodes = row_versions_read_all(finder->changes, finder->nodes, shape->nodes);
	return region_of_rows(
		finder, NULL, nodes,
		shape->edges ? row_versions_read_all(finder->changes, finder->edges, shape->edges) : nodes);
}

Region
region_find(const RefreshPlan *plan, Changes *changes, RegionExtras extras)
{
	RegionFinder finder = finder_create(plan, changes);
	const RegionWay *way = way_of(finder.shape);
	List *missing_indexes = NIL;
	Region region = {way->obstacle(&finder, &missing_indexes)};

	region = whole_if_small(&finder, region.obstacle ? region : way->find(&finder, extras));
	if (region.obstacle != NULL)
		changes->missing_indexes = list_concat(changes->missing_indexes, missing_indexes);
	return region;
}

/* A link that has the keys themselves may name a node that has no row. */
static char *
keys_of_link_sql(const RegionFinder *finder, const LinkedRows *linked, int nth,
				 const char *node_key)
{
	const Shape *shape = finder->shape;
	const Measure *measure = linked->measure;

	if (!link_names_id(shape, measure, nth) || (shape->path != NULL && !shape->id_is_path))
		return nodes_of_link_query(shape, linked, nth, node_key, &finder->changes->inputs);
	return psprintf("SELECT %s FROM %s %s%s",
					walk_key_sql(shape, link_elements(list_nth(measure->links, nth),
													  list_nth(measure->link_to, nth))),
					linked->rows, measure->facts->alias, where_clause(measure->fact_filter));
}

char *
linked_keys_sql(const RegionFinder *finder, const List *linked, const char *node_key)
{
	List *queries = NIL;
	ListCell *cell;

	foreach (cell, linked)
		for (int nth = 0; nth < list_length(((LinkedRows *) lfirst(cell))->measure->links); nth++)
			queries = lappend(queries, keys_of_link_sql(finder, lfirst(cell), nth, node_key));
	return join_strings(queries, " UNION ALL ");
}

Region
region_with_linked_nodes(const RefreshPlan *plan, Changes *changes, Region region,
						 const List *linked)
{
	RegionFinder finder = finder_create(plan, changes);
	List *with_rows = NIL;
	ListCell *cell;

	foreach (cell, linked)
		if (((LinkedRows *) lfirst(cell))->count > 0)
			with_rows = lappend(with_rows, lfirst(cell));
	if (region.keys != NULL && with_rows != NIL)
		region = whole_if_small(&finder,
								way_of(finder.shape)->add_linked_nodes(&finder, region, with_rows));
	for (Version version = 0; version < VERSIONS && region.obstacle == NULL; version++)
		region.shapes[version] = shape_without_order(region.shapes[version]);
	return region;
}
