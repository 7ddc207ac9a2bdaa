/* Nets the changed rows once more, by the bytes of just what descendants depend on. */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "argument/keytype.h"
#include "forest/keymap.h"
#include "hierarchy/key_walk.h"
#include "stored/incremental/restated_nodes.h"

typedef struct Statements
{
	KeyMap *distinct;
	KeyList probe;
	int64 *counts;
	Size capacity;
} Statements;

/* The first ones are those of the result. */
static List *
passed_down(const RefreshPlan *plan)
{
	const Shape *shape = plan->stored->shape;
	List *expressions = list_make1(unconstify(SqlExpr *, &shape->shown_id));
	ListCell *cell;

	expressions = list_concat(expressions, walk_key(shape, shape->id));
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

static void
count_statement(TupleTableSlot *row, void *argument)
{
	Statements *statements = argument;
	Size known = statements->distinct->keys.count;
	int32 number;

	key_list_clear(&statements->probe);
	key_list_add_values(&statements->probe, row->tts_values + 1, row->tts_isnull + 1);
	keymap_intern(statements->distinct, &statements->probe, &number);
	reserve_array(statements->counts, statements->capacity, known + 1);
	if ((Size) number == known)
		statements->counts[number] = 0;
	statements->counts[number] += DatumGetInt64(row->tts_values[0]);
}

static TupleDesc
result_columns(const Shape *shape, const List *expressions)
{
	List *names = lcons("hierroll_id", walk_columns(shape, ""));
	TupleDesc columns = CreateTemplateTupleDesc(list_length(names));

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
	const KeyLayout *layout = layout_for_values(expressions);
	Statements statements = {keymap_create(layout)};
	RowStore *restated = changes_new_rows(changes, result_columns(shape, expressions));
	Datum *values = new_array(Datum, layout->count);
	bool *nulls = new_array(bool, layout->count);

	key_list_init(&statements.probe, layout);
	query_read(psprintf("SELECT " CHANGE_COUNT ", %s FROM %s %s%s",
						expression_list_sql(expressions), nodes->rows->name, shape->nodes->alias,
						where_clause(shape->node_filter)),
			   &changes->inputs, NULL, count_statement, &statements);
	for (Size i = 0; i < statements.distinct->keys.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (statements.counts[i] == 0)
			continue;
		key_decode(layout, key_at(&statements.distinct->keys, i).words, values, nulls);
		rowstore_add(restated, values, nulls);
	}
	changes_offer(changes, restated);
	return restated;
}
