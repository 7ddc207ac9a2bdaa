/* Checks the rows' weights, and settles those of rows that repeat an edge. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/numeric.h"

#include "argument/hint.h"
#include "hierarchy/edge_weights.h"

static char *
edge_text(const EdgeSet *set, Edge edge)
{
	return psprintf("from node \"%s\" to \"%s\"", ids_text(set->ids, edge.child),
					edges_reference_text(set, edge.parent));
}

static void
report_weight(const EdgeSet *set, Edge edge, int code, const char *message, const char *hint)
{
	report_problem(set->problems, (Problem){"weight", ids_text(set->ids, edge.child)}, code,
				   message, hint);
}

void
check_repeated_weight(const EdgeSet *set, Edge edge, Datum earlier, Datum weight)
{
	const Shape *shape = set->ids->shape;

	if (shape->edges != NULL && shape->spec.several_parents)
		return;
	if (shape->edges != NULL)
		report_weight(
			set, edge, ERRCODE_CARDINALITY_VIOLATION,
			psprintf("the weighted edge %s is repeated", edge_text(set, edge)),
			"To count every row, pass several_parents => true. To count one of them, leave the others out with edge_filter.");
	else if (!DatumGetBool(DirectFunctionCall2(numeric_eq, earlier, weight)))
		report_weight(
			set, edge, ERRCODE_CARDINALITY_VIOLATION,
			psprintf("the edge %s is repeated with different weights", edge_text(set, edge)),
			"Keep one of the rows with a filter, or add them up in a view.");
}

/* Where problems are only listed, zero stands in for a weight that cannot be used. */
Datum
row_weight(const EdgeSet *set, Edge edge, const SqlExpr *expr, const KeyColumn *column, int32 row)
{
	Datum weight;
	bool is_null;

	key_decode(column->keys.layout, key_at(&column->keys, row).words, &weight, &is_null);
	if (is_null)
		report_weight(
			set, edge, ERRCODE_NULL_VALUE_NOT_ALLOWED,
			psprintf("the weight %s is null", edge_text(set, edge)),
			psprintf("Give every edge a number, as in %s.",
					 hint_argument("weight", psprintf("coalesce(%s, 1)", expr->written))));
	else if (numeric_is_nan(DatumGetNumeric(weight)) || numeric_is_inf(DatumGetNumeric(weight)))
		report_weight(set, edge, ERRCODE_INVALID_PARAMETER_VALUE,
					  psprintf("the weight %s is not finite", edge_text(set, edge)),
					  "Give every edge a finite number.");
	else
		return weight;
	return NumericGetDatum(int64_to_numeric(0));
}

Datum *
edge_weights(const EdgeSet *set, const SqlExpr *expr, const KeyColumn *column)
{
	Datum *weights = new_zeroed_array(Datum, set->count);

	for (int32 row = 0; row < set->rows; row++)
	{
		int32 edge = set->edge_of_row ? set->edge_of_row[row] : row;
		Datum weight;

		CHECK_FOR_INTERRUPTS();
		if (edge == NO_EDGE || set->edges[edge].parent < 0)
			continue;
		weight = row_weight(set, set->edges[edge], expr, column, row);
		if (weights[edge] != 0)
		{
			/* Each row of an edge table is a route, so two side by side add up. */
			check_repeated_weight(set, set->edges[edge], weights[edge], weight);
			if (set->ids->shape->edges != NULL && set->ids->shape->spec.several_parents)
				weight = DirectFunctionCall2(numeric_add, weights[edge], weight);
			job_check_memory_often(row);
		}
		weights[edge] = weight;
	}
	return weights;
}
