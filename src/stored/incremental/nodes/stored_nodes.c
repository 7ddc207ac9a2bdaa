/* Looks nodes up in the node table, and lets it stand in for their source where it can. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "hierarchy/key_walk.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/incremental/nodes/derived_nodes.h"
#include "stored/incremental/nodes/stored_nodes.h"

char *
stored_node_query(const RefreshPlan *plan, const char *columns, const char *id)
{
	return psprintf(
		"SELECT %s FROM ONLY %s stored WHERE %s LIMIT 1", columns,
		quote_relation(plan->node_table->relid),
		quote_equality("stored.node_id", id, getBaseType(plan->stored->shape->shown_id.type)));
}

/* They are the node table's first details. */
List *
stored_key_part_names(const RefreshPlan *plan)
{
	List *names = NIL;

	for (int i = 0; i < list_length(plan->stored->shape->id); i++)
		names = lappend(names, pstrdup(((SqlExpr *) list_nth(plan->stored->details, i))->name));
	return names;
}

char *
stored_keys_sql(const RefreshPlan *plan, const char *condition)
{
	const StoredHierarchy *stored = plan->stored;
	int parts = list_length(stored->shape->id);
	List *key = NIL;

	for (int i = 0; i < parts; i++)
	{
		SqlExpr *column = palloc0(sizeof(SqlExpr));

		column->sql = parts == 1 ? shape_key_of_id_sql(stored->shape, "node_id")
								 : quote_identifier(list_nth(stored_key_part_names(plan), i));
		key = lappend(key, column);
	}
	return psprintf("SELECT %s FROM ONLY %s WHERE %s", walk_key_sql(stored->shape, key),
					quote_relation(plan->node_table->relid), condition);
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
