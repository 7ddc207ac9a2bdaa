/* Checks the rows' weights, and settles those of rows that repeat an edge. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/numeric.h"

#include "argument/hint.h"
#include "hierarchy/edge_weights.h"

static char *
edge_text(const EdgeSet *set, int32 edge)
{
	return psprintf("from node \"%s\" to \"%s\"", ids_text(set->ids, set->edges[edge].child),
					edges_parent_text(set, edge));
}

/* Each row of an edge table is a route, and two routes side by side act as one with their sum. */
static Datum
repeated_weight(const EdgeSet *set, int32 edge, Datum earlier, Datum weight)
{
	const Shape *shape = set->ids->shape;

	if (shape->edges != NULL && shape->spec.several_parents)
		return DirectFunctionCall2(numeric_add, earlier, weight);
	if (shape->edges != NULL)
		ereport(
			ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
			errmsg("the weighted edge %s is repeated", edge_text(set, edge)),
			errhint(
				"To count every row, pass several_parents => true. To count one of them, leave the others out with edge_filter."));
	if (!DatumGetBool(DirectFunctionCall2(numeric_eq, earlier, weight)))
		ereport(ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
				errmsg("the edge %s is repeated with different weights", edge_text(set, edge)),
				errhint("Keep one of the rows with a filter, or add them up in a view."));
	return weight;
}

Datum *
edge_weights(const EdgeSet *set, const SqlExpr *expr, const KeyColumn *column)
{
	Datum *weights = new_zeroed_array(Datum, set->count);

	for (int32 row = 0; row < set->rows; row++)
	{
		int32 edge = set->edge_of_row ? set->edge_of_row[row] : row;
		Datum weight;
		bool is_null;

		CHECK_FOR_INTERRUPTS();
		if (edge == NO_EDGE || set->edges[edge].parent < 0)
			continue;
		key_decode(column->keys.layout, key_at(&column->keys, row).words, &weight, &is_null);

		if (is_null)
			ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					errmsg("the weight %s is null", edge_text(set, edge)),
					errhint("Give every edge a number, as in %s.",
							hint_argument("weight", psprintf("coalesce(%s, 1)", expr->written))));
		if (numeric_is_nan(DatumGetNumeric(weight)) || numeric_is_inf(DatumGetNumeric(weight)))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("the weight %s is not finite", edge_text(set, edge)),
					errhint("Give every edge a finite number."));
		if (weights[edge] != 0)
		{
			weight = repeated_weight(set, edge, weights[edge], weight);
			job_check_memory_often(row);
		}
		weights[edge] = weight;
	}
	return weights;
}
