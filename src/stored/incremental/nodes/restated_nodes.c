/* Nets the changed rows by just what descendants depend on. */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "hierarchy/key_walk.h"
#include "stored/incremental/nodes/node_statements.h"
#include "stored/incremental/nodes/restated_nodes.h"

/* The first ones are those of the result. */
static List *
passed_down(const RefreshPlan *plan)
{
	const Shape *shape = plan->stored->shape;
	List *expressions = list_make1(unconstify(SqlExpr *, &shape->shown_id));
	ListCell *cell;

	expressions = list_concat(expressions, walk_key(shape, shape->id));
	if (shape->path != NULL)
		expressions = lappend(expressions, shape->path_form->key);
	if (plan->stored->label_text != NULL)
		expressions = lappend(expressions, plan->stored->label_text);
	if (shape->order_by != NULL)
		expressions = list_concat(expressions, shape->order_by->keys);
	if (shape->edges != NULL)
		return expressions;
	foreach (cell, plan->series)
		if (((Series *) lfirst(cell))->measure->weight != NULL)
			expressions = lappend(expressions, ((Series *) lfirst(cell))->measure->weight);
	return list_concat(expressions, shape->parent);
}

static TupleDesc
result_columns(const Shape *shape, const List *expressions)
{
	List *names = lcons("hierroll_id", walk_columns(shape, ""));
	TupleDesc columns;

	if (shape->path != NULL)
		names = lappend(names, "hierroll_path");
	columns = CreateTemplateTupleDesc(list_length(names));
	for (int i = 0; i < columns->natts; i++)
	{
		const SqlExpr *expression = list_nth(expressions, i);

		TupleDescInitEntry(columns, i + 1, list_nth(names, i), expression->type, -1, 0);
		TupleDescInitEntryCollation(columns, i + 1, expression->collation);
	}
	return columns;
}

RowStore *
restated_nodes_find(const RefreshPlan *plan, Changes *changes, const TableChanges *nodes)
{
	const Shape *shape = plan->stored->shape;
	List *expressions = passed_down(plan);
	const RowCounts *statements = statements_net(shape, changes, nodes, expressions);
	const KeyLayout *layout = statements->rows->keys.layout;
	RowStore *restated = changes_new_rows(changes, result_columns(shape, expressions));
	Datum *values = new_array(Datum, layout->count);
	bool *nulls = new_array(bool, layout->count);

	for (Size i = 0; i < statements->rows->keys.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (statements->counts[i] == 0)
			continue;
		key_decode(layout, key_at(&statements->rows->keys, i).words, values, nulls);
		rowstore_add(restated, values, nulls);
	}
	changes_offer(changes, restated);
	return restated;
}
