/* The columns of the node table, the summary and the targets, with their comments. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/lsyscache.h"

#include "registry/give_way.h"
#include "stored/table_layout.h"

static List *
add_column(List *columns, const char *name, Oid type, Oid collation, const char *comment)
{
	return lappend(columns, owned_column(name, type, collation, comment));
}

static List *
add_expression_columns(List *columns, const List *expressions, const char *comment)
{
	ListCell *cell;

	foreach (cell, expressions)
	{
		const SqlExpr *expression = lfirst(cell);

		columns =
			add_column(columns, expression->name, expression->type, expression->collation, comment);
	}
	return columns;
}

List *
node_table_columns(const StoredHierarchy *stored)
{
	Oid id = getBaseType(stored->shape->shown_id.type);
	Oid collation = stored->shape->shown_id.collation;
	const OwnedColumn fixed[] = {
		{"node_id", id, collation, "the node's id"},
		{"parent_id", id, collation, "its parent's id; NULL for a root"},
		{"label", TEXTOID, InvalidOid, "its name for people"},
		{"depth", INT4OID, InvalidOid,
		 "steps from its root, which has 0; NULL unless status is ok"},
		{"root_id", id, collation, "its root's id; NULL unless status is ok"},
		{"is_leaf", BOOLOID, InvalidOid, "whether it has no children"},
		{"status", TEXTOID, InvalidOid,
		 "ok; orphan if its chain ends at a missing parent; cycle if it runs into a loop"},
		{"ancestors", get_array_type(id), collation,
		 "the ids of all its ancestors, nearest first; NULL for a node on a loop"},
		{"distances", INT4ARRAYOID, InvalidOid,
		 "with several parents, the fewest steps to each of its ancestors"},
		{"label_path", TEXTOID, InvalidOid, "the labels from its root down to itself"}};
	List *columns = NIL;

	StaticAssertStmt(lengthof(fixed) == NODE_COLUMN_FIRST_LEVEL, "NodeColumn lists these");
	for (int i = 0; i < lengthof(fixed); i++)
		columns =
			add_column(columns, fixed[i].name, fixed[i].type, fixed[i].collation, fixed[i].comment);
	for (int level = 1; level <= stored->levels; level++)
		columns = add_column(columns, psprintf("level_%d", level), TEXTOID, InvalidOid,
							 psprintf("the label at depth %d on the way from its root", level - 1));
	return add_expression_columns(columns, stored->details, "copied from the node's row");
}

List *
branch_range_columns(void)
{
	return list_make2(
		giving_way(owned_column(BRANCH_START_COLUMN, INT8OID, InvalidOid,
								"a number that lies in the range of each of its ancestors")),
		giving_way(owned_column(BRANCH_END_COLUMN, INT8OID, InvalidOid,
								"the end of the range of numbers that its branch has")));
}

OwnedColumn *
weights_column(void)
{
	return giving_way(
		owned_column(WEIGHTS_COLUMN, JSONBOID, InvalidOid,
					 "for each weighted measure, its weights to its parent and root"));
}

List *
node_table_later_columns(const StoredHierarchy *stored, bool with_ranges)
{
	List *columns = NIL;
	ListCell *cell;

	/* A loop hangs below a root only through a node that has a second parent. */
	if (stored->spec.several_parents)
		columns = add_column(
			columns, TOTAL_STATUS_COLUMN, TEXTOID, InvalidOid,
			"incomplete if its totals lack what lies on or below a loop beneath it; otherwise NULL");
	if (stored->spec.order_by != NULL)
		columns = add_column(columns, SORT_ORDER_COLUMN, INT8OID, InvalidOid,
							 "sorts the nodes into outline order; it has gaps");
	foreach (cell, columns)
		giving_way(lfirst(cell));
	return with_ranges ? list_concat(columns, branch_range_columns()) : columns;
}

List *
measure_table_columns(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	const SqlExpr *id = &stored->shape->shown_id;
	List *columns = add_column(NIL, "node_id", id->type, id->collation, "the node's id");

	columns = add_column(columns, "measure_type", TEXTOID, InvalidOid, "the measure's name");
	columns = add_column(columns, "measure_unit", TEXTOID, InvalidOid, "the measure's unit");
	columns = add_column(columns, "node_value", NUMERICOID, InvalidOid,
						 "over the facts linked to the node itself");
	columns = add_column(columns, "child_value", NUMERICOID, InvalidOid,
						 "over the facts in the total that are not the node's own");
	columns = add_column(
		columns, "total_value", NUMERICOID, InvalidOid,
		"over the facts of the node and all below it, each once; never add this up over nodes");
	return add_expression_columns(columns, measure ? measure->measure->groups : NIL,
								  "the group that the values are for");
}

List *
share_columns(void)
{
	List *columns = add_column(NIL, "share_of_parent", NUMERICOID, InvalidOid,
							   "value_to_parent over the parent's total_value");

	return add_column(columns, "share_of_root", NUMERICOID, InvalidOid,
					  "total_value, as it counts toward the root, over the root's");
}

List *
statement_columns(void)
{
	return list_make2(
		giving_way(owned_column("value_to_parent", NUMERICOID, InvalidOid,
								"total_value times the node's weight to its parent")),
		giving_way(owned_column(
			"additive_value", NUMERICOID, InvalidOid,
			"the column to sum: over a branch it gives that total, as it counts toward the root")));
}
