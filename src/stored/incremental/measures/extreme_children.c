/* Finds the children in the node table, and leaves out those that have gone since. */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "hierarchy/key_walk.h"
#include "pg/quote.h"
#include "stored/ddl/node_indexes.h"
#include "stored/incremental/measures/extreme_children.h"

/* The query's first columns. The child's key follows. */
enum
{
	CHILD_PARENT_PLACE,
	CHILD_TOTAL,
	CHILD_KEY
};

/* With several parents, the node table finds children only among all descendants. */
static bool
source_finds_children(const Shape *shape, int64 parents)
{
	KeyLookup by_parent;

	if (!shape->spec.several_parents || list_length(shape->id) > 1 || !shape_can_walk(shape) ||
		getBaseType(((SqlExpr *) linitial(shape->id))->type) != getBaseType(shape->shown_id.type))
		return false;
	by_parent = rows_by_parent(shape);
	return key_lookup_beats_scan(&by_parent, parents);
}

/* A FROM item for the children of the row "delta", whose one column is their id. */
static char *
children_sql(const RefreshPlan *plan, int64 parents)
{
	const Shape *shape = plan->stored->shape;
	Oid relid = plan->node_table->relid;
	const char *condition =
		quote_equality("parent_id", "delta.c0", getBaseType(shape->shown_id.type));

	if (source_finds_children(shape, parents))
	{
		KeyLookup by_parent = rows_by_parent(shape);

		return psprintf("LATERAL (SELECT %s FROM %s WHERE %s OFFSET 0)",
						expression_list_sql(rows_by_child(shape).key), by_parent.scope->from,
						key_lookup_condition(&by_parent, list_make1("delta.c0")));
	}
	if (shape->spec.several_parents)
		condition = "ancestors OPERATOR(pg_catalog.@>) ARRAY[delta.c0] AND "
					"distances[pg_catalog.array_position(ancestors, delta.c0)] "
					"OPERATOR(pg_catalog.=) 1";
	return psprintf("LATERAL (SELECT node_id FROM ONLY %s stored WHERE %s%s)",
					quote_relation(relid), condition,
					node_indexes_lead_down(relid) ? " OFFSET 0" : "");
}

/* A node that is in neither version has the parents that it had. */
static bool
is_still_child(const ExtremeRows *rows, const ExtremeRow *parent, Datum id)
{
	const HierarchyPair *pair = rows->pair;
	int32 node = hierarchy_find(pair->versions[VERSION_BEFORE], id);
	const int32 *parents;

	if (node == NO_NODE)
		return true;
	node = node_twin(pair, VERSION_BEFORE, node);
	if (node == NO_NODE)
		return false;
	for (int nth = forest_parents(pair->versions[VERSION_NOW]->forest, node, &parents); nth-- > 0;)
		if (parents[nth] == parent->node)
			return true;
	return false;
}

static void
take_child(TupleTableSlot *slot, void *argument)
{
	ExtremeRows *rows = argument;
	ExtremeRow *parent = list_nth(rows->rows, DatumGetInt32(slot->tts_values[CHILD_PARENT_PLACE]));
	const Datum *key = slot->tts_values + CHILD_KEY;
	const bool *nulls = slot->tts_isnull + CHILD_KEY;
	ExtremeRow *child;

	if (slot->tts_isnull[CHILD_TOTAL] || !is_still_child(rows, parent, key[0]))
		return;
	child = extreme_row_find(rows, key, nulls);
	if (child == NULL)
	{
		child = extreme_row_add(rows, key, nulls);
		child->values[ALL_FACTS] = extreme_at(slot, CHILD_TOTAL);
	}
	if (child != parent)
		parent->children = lappend(parent->children, child);
}

void
extreme_children_read(ExtremeRows *rows, const List *wanted)
{
	List *unread = NIL;
	StringInfoData sql;
	ListCell *cell;

	foreach (cell, wanted)
	{
		ExtremeRow *row = lfirst(cell);

		if (!row->has_children)
			unread = lappend(unread, row);
		row->has_children = true;
	}
	if (unread == NIL || rows->obstacle != NULL)
		return;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT delta.place, found.total_value, found.node_id");
	for (int i = 1; i <= rows->delta->groups; i++)
		appendStringInfo(&sql, ", delta.c%d", i);
	appendStringInfo(
		&sql, " FROM %s delta CROSS JOIN %s child (id) LEFT JOIN LATERAL (%s) found ON true",
		extreme_rows_offer(rows, unread)->name, children_sql(rows->plan, list_length(unread)),
		delta_stored_row_query(rows->delta, PART_EXTREME, "child.id"));
	extreme_rows_read(rows, sql.data, take_child, rows);
}
