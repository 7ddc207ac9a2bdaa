/* Lets the node table stand in for the source of the nodes, and checks changed paths against it. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "hierarchy/key_walk.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/incremental/derived_nodes.h"

bool
has_derived_nodes(const Shape *shape)
{
	return shape->id_is_path || shape->missing_parents == MISSING_PARENTS_ADD;
}

bool
link_names_id(const Shape *shape, const Measure *measure, int nth)
{
	return list_nth(measure->link_paths, nth) != NULL ||
		   link_to_is_id(shape, list_nth(measure->link_to, nth));
}

static bool
has_part_of_id(const Shape *shape, const List *key)
{
	ListCell *part;
	ListCell *id_part;

	foreach (part, key)
		foreach (id_part, shape->given_id)
			if (same_expressions(list_make1(lfirst(part)), list_make1(lfirst(id_part))))
				return true;
	return false;
}

bool
links_hide_added_nodes(const Shape *shape, const Measure *measure)
{
	if (shape->missing_parents != MISSING_PARENTS_ADD)
		return false;
	for (int nth = 0; nth < list_length(measure->links); nth++)
		if (!link_names_id(shape, measure, nth) &&
			has_part_of_id(shape, list_nth(measure->link_to, nth)))
			return true;
	return false;
}

bool
plan_hides_added_nodes(const RefreshPlan *plan)
{
	ListCell *cell;

	foreach (cell, plan->series)
		if (links_hide_added_nodes(plan->stored->shape, ((Series *) lfirst(cell))->measure))
			return true;
	return false;
}

char *
stored_keys_sql(const RefreshPlan *plan, const char *condition)
{
	const StoredHierarchy *stored = plan->stored;
	int parts = list_length(stored->shape->id);
	List *key = NIL;

	/* The parts of a composite key are the node table's first details. */
	for (int i = 0; i < parts; i++)
	{
		SqlExpr *column = palloc0(sizeof(SqlExpr));

		column->sql = parts == 1
						  ? shape_key_of_id_sql(stored->shape, "node_id")
						  : quote_identifier(((SqlExpr *) list_nth(stored->details, i))->name);
		key = lappend(key, column);
	}
	return psprintf("SELECT %s FROM ONLY %s WHERE %s", walk_key_sql(stored->shape, key),
					quote_relation(plan->node_table->relid), condition);
}

bool
measure_needs_only_ids(const Shape *shape, const Measure *measure)
{
	ListCell *cell;

	if (measure->weight != NULL)
		return false;
	if (shape->id_is_path)
		return !list_member_ptr(measure->link_paths, NULL);
	foreach (cell, measure->link_to)
		if (!link_to_is_id(shape, lfirst(cell)))
			return false;
	return true;
}

/* The table has just one parent for each node, and a composite id only as text. */
bool
node_table_suffices(const Shape *shape, const List *measures)
{
	ListCell *cell;

	if (shape->spec.several_parents || list_length(shape->id) > 1 || shape->validity != NULL)
		return false;
	foreach (cell, measures)
		if (!measure_needs_only_ids(shape, lfirst(cell)) ||
			((Measure *) lfirst(cell))->other_side != NULL)
			return false;
	return true;
}

bool
node_table_knows_ancestors(const Shape *shape, const List *measures)
{
	ListCell *cell;

	foreach (cell, measures)
		if (climbs_history(((Measure *) lfirst(cell))->timing))
			return false;
	return !has_derived_nodes(shape) || node_table_suffices(shape, measures);
}

const Shape *
node_table_shape(const RefreshPlan *plan)
{
	return shape_check(
		&(ShapeSpec){.nodes.query = psprintf("SELECT node_id, parent_id, ancestors FROM ONLY %s",
											 quote_relation(plan->node_table->relid)),
					 .id = "node_id",
					 .parent = "parent_id"});
}

Measure *
node_table_measure(const Shape *stand_in, const Shape *shape, const Measure *measure)
{
	MeasureSpec spec = measure->spec;
	const char *collate = quote_collate_clause(((SqlExpr *) linitial(shape->id))->collation);
	List *links = NIL;
	Measure *checked;
	ListCell *cell;

	foreach (cell, measure->links)
		links = lappend(links, psprintf("%s%s", expression_list_sql(lfirst(cell)), collate));
	spec.links = join_strings(links, ", ");
	spec.link_to = shape_key_of_id_sql(shape, "node.node_id");
	spec.fact_filter = measure->fact_filter ? measure->fact_filter->sql : NULL;
	checked = measure_check(stand_in, &spec);

	/* With these, an unplaced fact's link is spelled as a full refresh spells it. */
	checked->link_paths = measure->link_paths;
	return checked;
}

bool
nodes_are_just_paths(const RefreshPlan *plan)
{
	const StoredHierarchy *stored = plan->stored;
	const Shape *shape = stored->shape;
	ListCell *cell;

	if (!shape->id_is_path || shape->order_by != NULL || stored->label != NULL ||
		stored->details != NIL)
		return false;
	foreach (cell, plan->measures)
		if (!measure_needs_only_ids(shape, ((StoredMeasure *) lfirst(cell))->measure))
			return false;
	return true;
}

bool
nodes_are_paths_of_facts(const RefreshPlan *plan)
{
	const Shape *shape = plan->stored->shape;
	ListCell *cell;

	if (shape->missing_parents != MISSING_PARENTS_ADD || !nodes_are_just_paths(plan))
		return false;
	foreach (cell, plan->measures)
		if (((StoredMeasure *) lfirst(cell))->measure->facts->relid == shape->nodes->relid)
			return true;
	return false;
}

/* A FROM item with each spelling of a path whose number of rows has changed in that direction. */
static char *
changed_paths(const Shape *shape, const TableChanges *table, const char *direction)
{
	return psprintf("(SELECT %1$s AS id, CAST(%1$s AS pg_catalog.text) COLLATE pg_catalog.\"C\" "
					"AS spelling FROM %2$s node%3$s GROUP BY 1, 2 "
					"HAVING pg_catalog.sum(" CHANGE_COUNT ") OPERATOR(pg_catalog.%4$s) 0) changed",
					shape->shown_id.sql, table->rows->name, where_clause(shape->node_filter),
					direction);
}

/*
 * A further row changes nothing if it spells its node as the node table does. The first row of an
 * added node also decides how the nodes above it are spelled, so those must agree with it.
 */
static char *
new_paths_query(const RefreshPlan *plan, const TableChanges *table)
{
	const Shape *shape = plan->stored->shape;

	return psprintf(
		"SELECT FROM %s LEFT JOIN LATERAL (SELECT node_id, is_leaf, ancestors FROM ONLY %s stored "
		"WHERE %s LIMIT 1) stored ON true "
		"WHERE (CAST(node_id AS pg_catalog.text) OPERATOR(pg_catalog.=) spelling COLLATE pg_catalog.\"C\" "
		"AND (is_leaf OR NOT EXISTS (SELECT FROM pg_catalog.unnest(ancestors) above WHERE NOT "
		"pg_catalog.starts_with(spelling COLLATE pg_catalog.\"C\", CAST(above AS pg_catalog.text))))) "
		"IS NOT TRUE LIMIT 1",
		changed_paths(shape, table, ">"), quote_relation(plan->node_table->relid),
		quote_equality("stored.node_id", "changed.id", getBaseType(shape->shown_id.type)));
}

TableChanges *
node_changes(const RefreshPlan *plan, const Changes *changes)
{
	return changes_of(changes, nodes_are_paths_of_facts(plan) ? WATCH_FACTS : WATCH_SHAPE,
					  plan->stored->shape->nodes);
}

/* The log cannot tell whether a path that lost a row has another. */
bool
paths_may_have_changed(const RefreshPlan *plan, const Changes *changes)
{
	const TableChanges *table = node_changes(plan, changes);

	return query_count(new_paths_query(plan, table), &changes->inputs) > 0 ||
		   query_count(
			   psprintf("SELECT FROM %s LIMIT 1", changed_paths(plan->stored->shape, table, "<")),
			   &changes->inputs) > 0;
}
