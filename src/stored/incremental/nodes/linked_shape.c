/*
 * Finds the nodes that some facts reach, and describes them to the engine as a shape.
 *
 * No plan here may rest on the planner's row estimates: one that is too low, as for a filter on an
 * expression, gives a nested loop over two large sides. So key_lookup.h chooses between a lookup
 * for each key and a hashed scan, and we forbid all other nested loops.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "argument/key_sql.h"
#include "argument/link_key.h"
#include "hierarchy/key_lookup.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/incremental/nodes/derived_nodes.h"
#include "stored/incremental/nodes/linked_shape.h"
#include "stored/incremental/nodes/stored_nodes.h"

/* With facts for more than this share of the nodes, most nodes are above one. */
#define LARGEST_SHARE 0.05
#define SMALLEST_LIMIT 2500

/*
 * A query for the scope's rows that have one of the keys, which are at most `count` rows of a FROM
 * item. Some of the rows may not pass the filter.
 */
static char *
rows_with_keys(const Scope *scope, const List *key, const SqlExpr *filter, const char *keys,
			   int64 count)
{
	KeyLookup lookup = {.scope = scope, .key = key, .guard = filter};

	return key_lookup_query(&lookup, keys, count);
}

char *
nodes_of_link_query(const Shape *shape, const LinkedRows *linked, int nth, const char *columns,
					const QueryInputs *inputs)
{
	const Measure *measure = linked->measure;
	const List *link = list_nth(measure->links, nth);
	const List *link_to = list_nth(measure->link_to, nth);
	const char *links = psprintf("(SELECT DISTINCT %s FROM %s fact%s)",
								 collated_key_sql(link_elements(link, link_to)), linked->rows,
								 where_clause(measure->fact_filter));
	int64 keys =
		link_array_part(link, link_to) == NO_ARRAY ? linked->count : query_count(links, inputs);

	return psprintf("SELECT %s FROM (%s) node%s", columns,
					rows_with_keys(shape->nodes, link_to, shape->node_filter, links, keys),
					where_clause(shape->node_filter));
}

static char *
linked_columns_query(const Shape *shape, const List *linked, const char *columns,
					 const QueryInputs *inputs)
{
	List *queries = NIL;
	ListCell *cell;

	foreach (cell, linked)
		for (int i = 0; i < list_length(((LinkedRows *) lfirst(cell))->measure->links); i++)
		{
			char *query = nodes_of_link_query(shape, lfirst(cell), i, columns, inputs);

			queries = append_unique_string(queries, query);
		}
	return join_strings(queries, " UNION ALL ");
}

char *
linked_nodes_query(const Shape *shape, const List *linked, const QueryInputs *inputs)
{
	return linked_columns_query(shape, linked, shape->shown_id.sql, inputs);
}

/* A query for some columns of the node table, with one row for each id, NULL if it is missing. */
static char *
stored_nodes_query(const RefreshPlan *plan, const char *columns, const char *ids)
{
	return psprintf(
		"SELECT stored.* FROM (SELECT DISTINCT * FROM (%s) ids) ids(id) LEFT JOIN LATERAL "
		"(%s) stored ON true",
		ids, stored_node_query(plan, columns, "ids.id"));
}

/* A node on a loop has no ancestors. If one is linked, all such nodes come, to keep loops whole. */
#define ON_LINKED_LOOP IS_STORED_ON_LOOP " AND EXISTS (SELECT FROM linked WHERE ancestors IS NULL)"

static char *
reached_ids_query(const RefreshPlan *plan, const char *linked_ids)
{
	return psprintf(
		"WITH linked AS (%s) "
		"SELECT pg_catalog.unnest(pg_catalog.array_append(ancestors, node_id)) FROM linked "
		"UNION SELECT node_id FROM ONLY %s WHERE " ON_LINKED_LOOP,
		stored_nodes_query(plan, "node_id, ancestors", linked_ids),
		quote_relation(plan->node_table->relid));
}

static bool
has_null_key(RowStore *keys)
{
	const TupleTableSlot *row;

	rowstore_rewind(keys);
	while ((row = rowstore_next(keys)) != NULL)
		if (row->tts_isnull[0])
			return true;
	return false;
}

/* A FROM item without an alias. */
static char *
rows_of_keys(const Scope *scope, const List *key, const SqlExpr *filter, const RowStore *keys)
{
	return psprintf("(%s)", rows_with_keys(scope, key, filter, keys->name, rowstore_count(keys)));
}

Shape *
shape_without_order(const Shape *shape)
{
	Shape *copy = memcpy(palloc(sizeof(Shape)), shape, sizeof(Shape));

	copy->order_by = NULL;
	return copy;
}

Shape *
shape_over_rows(const Shape *whole, const Changes *changes, const char *nodes, const char *edges)
{
	Shape *shape = memcpy(palloc(sizeof(Shape)), whole, sizeof(Shape));

	shape->spec.inputs = &changes->inputs;
	shape->is_narrowed = true;
	shape->nodes = scope_over(whole->nodes, nodes, &changes->inputs);
	if (whole->edges != NULL)
		shape->edges = scope_over(whole->edges, edges, &changes->inputs);
	return shape;
}

/* The measures are those of the whole. Returns NULL if the node table lacks one of the nodes. */
static const Shape *
cut_shape(const RefreshPlan *plan, Changes *changes, const Shape *whole, const List *linked)
{
	const char *query =
		reached_ids_query(plan, linked_nodes_query(whole, linked, &changes->inputs));
	RowStore *keys;

	if (list_length(whole->id) > 1)
		query = stored_nodes_query(plan, quote_columns(stored_key_part_names(plan)), query);
	keys = changes_keep_query(changes, query);
	if (has_null_key(keys))
		return NULL;
	return shape_over_rows(
		shape_without_order(whole), changes,
		rows_of_keys(whole->nodes, whole->id, whole->node_filter, keys),
		whole->edges ? rows_of_keys(whole->edges, whole->edge_child, whole->edge_filter, keys)
					 : NULL);
}

/*
 * The id and the parent of each linked node and all above it. `whole` is the node table's shape. A
 * linked node's row has its whole chain, so the nodes above it are not looked up. The top of a
 * broken chain passes for a root, which changes no value.
 */
static RowStore *
read_stored_chains(const RefreshPlan *plan, Changes *changes, const Shape *whole,
				   const List *linked)
{
	char *query = psprintf(
		"WITH linked AS (%s) SELECT DISTINCT "
		"pg_catalog.unnest(pg_catalog.array_prepend(node_id, ancestors)) AS node_id, "
		"pg_catalog.unnest(ancestors) AS parent_id FROM linked WHERE ancestors IS NOT NULL",
		linked_columns_query(whole, linked, "node_id, ancestors", &changes->inputs));

	if (plan->last_findings->broken_nodes > 0)
		query =
			psprintf("%s UNION ALL SELECT node_id, parent_id FROM ONLY %s WHERE " ON_LINKED_LOOP,
					 query, quote_relation(plan->node_table->relid));
	return changes_keep_query(changes, query);
}

static List *
linked_to_whole(const LinkedShape *found, const List *linked)
{
	List *on_whole = NIL;
	ListCell *cell;

	foreach (cell, linked)
	{
		LinkedRows *rows = memcpy(palloc(sizeof(LinkedRows)), lfirst(cell), sizeof(LinkedRows));

		rows->measure = linked_shape_measure(found, rows->measure);
		on_whole = lappend(on_whole, rows);
	}
	return on_whole;
}

LinkedShape
linked_shape_find(const RefreshPlan *plan, Changes *changes, const List *linked)
{
	const Shape *defined = plan->stored->shape;
	LinkedShape found = {.defined = defined, .whole = defined};
	List *measures = NIL;
	const List *on_whole;
	int64 largest = 0;
	bool needs_most;
	ListCell *cell;

	foreach (cell, linked)
	{
		measures = lappend(measures, unconstify(Measure *, ((LinkedRows *) lfirst(cell))->measure));
		largest = Max(largest, ((LinkedRows *) lfirst(cell))->count);
	}
	needs_most = largest > SMALLEST_LIMIT + plan->last_findings->nodes * LARGEST_SHARE;

	/* The node table is wide, so all the nodes are read sooner from their source. */
	if ((has_derived_nodes(defined) || !needs_most) && node_table_suffices(defined, measures))
		found.whole = node_table_shape(plan);
	if (!node_table_knows_ancestors(defined, measures) || needs_most)
	{
		found.shape = shape_without_order(found.whole);
		return found;
	}
	on_whole = linked_to_whole(&found, linked);
	if (found.whole == defined)
		found.shape = cut_shape(plan, changes, defined, on_whole);
	else
		found.shape =
			shape_over_rows(found.whole, changes,
							read_stored_chains(plan, changes, found.whole, on_whole)->name, NULL);
	return found;
}

static void
add_ids_and_parents(RowStore *rows, const Hierarchy *hierarchy)
{
	for (int32 node = 0; node < hierarchy->forest->count; node++)
	{
		int32 parent = hierarchy->forest->parent[node];

		CHECK_FOR_INTERRUPTS();
		rowstore_add(rows,
					 (Datum[]){hierarchy_id(hierarchy, node),
							   parent == NO_NODE ? 0 : hierarchy_id(hierarchy, parent)},
					 (bool[]){false, parent == NO_NODE});
	}
}

/* A stored node that the region did not have is there in both versions, with the same parent. */
LinkedShape
linked_shape_with_region(const RefreshPlan *plan, Changes *changes, const List *linked,
						 const HierarchyPair *region, const Shape *shapes[VERSIONS])
{
	LinkedShape found = {.defined = plan->stored->shape, .whole = node_table_shape(plan)};
	RowStore *chains =
		read_stored_chains(plan, changes, found.whole, linked_to_whole(&found, linked));

	for (Version version = 0; version < VERSIONS; version++)
	{
		RowStore *nodes = changes_new_rows(changes, chains->columns);
		TupleTableSlot *row;

		add_ids_and_parents(nodes, region->versions[version]);
		rowstore_rewind(chains);
		while ((row = rowstore_next(chains)) != NULL)
		{
			CHECK_FOR_INTERRUPTS();
			if (hierarchy_find(region->versions[VERSION_BEFORE], row->tts_values[0]) == NO_NODE)
				rowstore_add_slot(row, nodes);
		}
		changes_offer(changes, nodes);
		shapes[version] = shape_over_rows(found.whole, changes, nodes->name, NULL);
	}
	found.shape = shapes[VERSION_NOW];
	return found;
}

const Measure *
linked_shape_measure(const LinkedShape *found, const Measure *defined)
{
	return found->whole == found->defined
			   ? defined
			   : node_table_measure(found->whole, found->defined, defined);
}
