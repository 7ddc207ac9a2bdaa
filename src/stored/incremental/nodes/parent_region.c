/*
 * Finds a region's nodes by the user's indexes on ids and parents, in the sources as they are now.
 *
 * That finds those of the earlier version too. A node that was below a changed one leads up to some
 * changed key by rows that have not changed, whether or not a node has that key now. And a node
 * that was above one is the parent in a removed row, or is above such a parent.
 */
#include "postgres.h"

#include "argument/key_sql.h"
#include "hierarchy/key_walk.h"
#include "pg/strings.h"
#include "stored/incremental/changes/index_need.h"
#include "stored/incremental/nodes/derived_nodes.h"
#include "stored/incremental/nodes/region_finder.h"
#include "stored/incremental/nodes/restated_nodes.h"
#include "stored/incremental/nodes/stored_nodes.h"

static RowVersions
rows_with_keys(const RegionFinder *finder, const TableChanges *table, KeyLookup lookup,
			   const RowStore *keys)
{
	return row_versions_read(finder->changes, table,
							 key_lookup_each(&lookup, row_versions_columns(table), keys->name));
}

static Region
region_of_keys(const RegionFinder *finder, const RowStore *keys)
{
	const Shape *shape = finder->shape;
	RowVersions nodes = rows_with_keys(finder, finder->nodes, nodes_by_id(shape), keys);
	RowVersions edges =
		shape->edges ? rows_with_keys(finder, finder->edges, rows_by_child(shape), keys) : nodes;

	return region_of_rows(finder, keys, nodes, edges);
}

/* A query for a key of each changed row that passes the filter, and for some more columns. */
static char *
changed_keys_sql(const RegionFinder *finder, const TableChanges *table, KeyLookup rows,
				 const char *more)
{
	return psprintf("SELECT %s%s FROM %s %s%s", walk_key_sql(finder->shape, rows.key), more,
					table->rows->name, rows.scope->alias, where_clause(rows.filter));
}

/*
 * A query for up to `limit` children of each key in `parents`, which is a FROM item with a walk's
 * columns and the alias hierroll_parent. An edge counts only if its child is a node.
 */
static char *
children_sql(const RegionFinder *finder, const char *parents, const char *limit)
{
	const Shape *shape = finder->shape;
	KeyLookup by_parent = rows_by_parent(shape);
	KeyLookup by_id = nodes_by_id(shape);
	List *parent = walk_columns(shape, "hierroll_parent.");
	List *child = walk_columns(shape, "hierroll_child.");
	List *held = NIL;
	const char *is_node = "";

	for (int i = 0; i < list_length(child); i++)
		held = lappend(held, walk_column(shape, i, list_nth(child, i)));
	if (shape->edges != NULL)
		is_node = psprintf(" AND EXISTS (SELECT FROM %s WHERE %s OFFSET 0)", by_id.scope->from,
						   key_lookup_condition(&by_id, child));
	return psprintf(
		"SELECT hierroll_kept.* FROM %s, LATERAL (SELECT * FROM (SELECT %s FROM %s WHERE %s "
		"OFFSET 0) hierroll_child (%s) WHERE NOT (%s)%s LIMIT %s) hierroll_kept",
		parents, walk_key_sql(shape, rows_by_child(shape).key), by_parent.scope->from,
		key_lookup_condition(&by_parent, parent), join_strings(walk_columns(shape, ""), ", "),
		key_equals_sql(held, NULL, parent), is_node, limit);
}

/*
 * A query for the parents that changed nodes had or have, each with a number of rows that is above
 * that of its added ones. So many of its children include one that it had before, if it has any.
 */
static char *
touched_parents_sql(const RegionFinder *finder)
{
	const Shape *shape = finder->shape;
	KeyLookup by_child = rows_by_child(shape);
	KeyLookup named = {by_child.scope, shape->parent, by_child.filter};
	const char *columns = join_strings(walk_columns(shape, ""), ", ");

	return psprintf(
		"SELECT %1$s, pg_catalog.sum(pg_catalog.abs(hierroll_rows)) OPERATOR(pg_catalog.+) 1 "
		"FROM (%2$s UNION ALL %3$s) named (%1$s, hierroll_rows) GROUP BY %1$s",
		columns, changed_keys_sql(finder, finder->edges, named, ", " CHANGE_COUNT),
		key_lookup_each(&by_child, psprintf("%s, 0", walk_key_sql(shape, shape->parent)),
						"hierroll_changed"));
}

/* The stored nodes that a region needs beyond those that the changes lead to, as a condition. */
static const char *
further_stored_nodes(const RegionFinder *finder, RegionExtras extras)
{
	if (extras == REGION_ALL_SIBLINGS)
		return IS_STORED_TOP;

	/* A node's total_status depends on each loop beneath it. */
	if (finder->shape->spec.several_parents && finder->plan->last_findings->broken_nodes > 0)
		return IS_STORED_ON_LOOP;
	return NULL;
}

static char *
region_keys_sql(const RegionFinder *finder, const RowStore *restated, RegionExtras extras)
{
	const Shape *shape = finder->shape;
	const char *columns = join_strings(walk_columns(shape, ""), ", ");
	const char *stored = further_stored_nodes(finder, extras);
	const char *changed = changed_keys_sql(finder, finder->nodes, nodes_by_id(shape), "");
	const char *moved = psprintf("SELECT %s FROM %s", columns, restated->name);
	List *seeds;

	if (shape->edges != NULL)
	{
		const char *children = changed_keys_sql(finder, finder->edges, rows_by_child(shape), "");

		changed = psprintf("%s UNION %s", changed, children);
		moved = psprintf("%s UNION %s", moved, children);
	}
	seeds =
		list_make4("TABLE hierroll_down", "TABLE hierroll_changed",
				   psprintf("SELECT %s FROM hierroll_parent", columns),
				   children_sql(finder, "hierroll_parent",
								extras == REGION_PLAIN ? "hierroll_parent.hierroll_rows" : "ALL"));
	if (stored != NULL)
		seeds = lappend(seeds, stored_keys_sql(finder->plan, stored));

	/* Both walks give rows as they find them, so the limit stops them early. */
	return psprintf("WITH RECURSIVE hierroll_changed AS (%s), "
					"hierroll_parent (%s, hierroll_rows) AS (%s), %s, %s "
					"TABLE hierroll_up LIMIT " INT64_FORMAT,
					changed, columns, touched_parents_sql(finder),
					walk_down_sql(shape, psprintf("(%s)", moved)),
					walk_up_sql(shape, psprintf("(%s)", join_strings(seeds, " UNION ALL "))),
					finder->limit + 1);
}

static const char *
walk_obstacle(const RegionFinder *finder, List **missing_indexes)
{
	const Shape *shape = finder->shape;
	KeyLookup lookups[3];

	if (!shape_can_walk(shape))
		return NO_INDEX_AROUND_NODES;
	if (shape->missing_parents == MISSING_PARENTS_ADD && shape->edges != NULL)
		return "whether a node is added depends on all the edges below it";
	if (plan_hides_added_nodes(finder->plan))
		return ADDED_NODE_IS_HIDDEN;
	lookups[0] = nodes_by_id(shape);
	lookups[1] = rows_by_child(shape);
	lookups[2] = rows_by_parent(shape);
	return lookups_obstacle(list_make3(&lookups[0], &lookups[1], &lookups[2]), missing_indexes);
}

static Region
walk_to_region(const RegionFinder *finder, RegionExtras extras)
{
	const RowStore *restated = restated_nodes_find(finder->plan, finder->changes, finder->nodes);
	const RowStore *keys =
		changes_keep_query(finder->changes, region_keys_sql(finder, restated, extras));
	Region region;

	if (rowstore_count(keys) > finder->limit)
		return (Region){TOO_MANY_NODES};
	region = region_of_keys(finder, keys);
	region.restated = restated;
	return region;
}

/* Stored ancestors are today's, leave out loops, and are ids as they are shown. */
static bool
has_stored_chains(const RegionFinder *finder)
{
	const Shape *shape = finder->shape;

	return shape->validity == NULL && finder->plan->last_findings->broken_nodes == 0 &&
		   !has_derived_nodes(shape) && list_length(shape->id) == 1 &&
		   ((SqlExpr *) linitial(shape->id))->type == shape->shown_id.type;
}

/*
 * The same item as walk_up_sql gives, with one lookup for each linked node instead of each
 * ancestor. A node whose ancestors are no longer those stored is in the region, which has the new
 * ones.
 */
static char *
stored_chains_sql(const RegionFinder *finder)
{
	const Shape *shape = finder->shape;
	const char *key = linitial(walk_columns(shape, "hierroll_linked."));
	SqlExpr ancestor = {.sql = "pg_catalog.unnest(stored.ancestors)"};

	return psprintf(
		"hierroll_up AS (TABLE hierroll_linked UNION ALL SELECT %s FROM hierroll_linked, "
		"LATERAL (%s) stored)",
		walk_key_sql(shape, list_make1(&ancestor)),
		stored_node_query(finder->plan, "ancestors", key));
}

static Region
walk_from_linked_nodes(const RegionFinder *finder, Region region, const List *linked)
{
	const Shape *shape = finder->shape;
	const char *start = "TABLE hierroll_linked";

	/* An added node is there only with a row that names it. */
	if (shape->missing_parents == MISSING_PARENTS_ADD)
		start = psprintf("%s UNION ALL %s", start,
						 children_sql(finder, "hierroll_linked hierroll_parent", "1"));
	return region_of_keys(
		finder,
		changes_keep_query(
			finder->changes,
			psprintf(
				"WITH RECURSIVE hierroll_linked (%s) AS (SELECT DISTINCT * FROM (%s) linked), %s "
				"TABLE hierroll_up UNION TABLE %s",
				join_strings(walk_columns(shape, ""), ", "),
				linked_keys_sql(finder, linked, walk_key_sql(shape, shape->id)),
				has_stored_chains(finder) ? stored_chains_sql(finder)
										  : walk_up_sql(shape, psprintf("(%s)", start)),
				region.keys->name)));
}

const RegionWay parent_way = {walk_obstacle, walk_to_region, walk_from_linked_nodes};
