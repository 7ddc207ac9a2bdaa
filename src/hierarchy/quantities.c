/* Multiplies weights from the top of a branch down, exactly, with one step for each edge. */
#include "postgres.h"

#include "utils/builtins.h"

#include "fold/amount_math.h"
#include "forest/descend.h"
#include "hierarchy/quantities.h"
#include "pg/memory.h"

typedef struct Descent
{
	const Forest *forest;
	const Datum *weights;
	Numeric *quantities;
} Descent;

static void
pass_one(int32 parent, int32 child, int nth, void *argument)
{
	const Descent *descent = argument;

	descent->quantities[child] = descent->quantities[parent];
}

/* Without the trimming, weights such as 1.00 would add two decimals at each level. */
static void
pass_quantity(int32 parent, int32 child, int nth, void *argument)
{
	const Descent *descent = argument;
	Datum weight = descent->weights[forest_parent_edge(descent->forest, child, nth)];
	Numeric earlier = descent->quantities[child];
	Numeric sum = multiply_exactly(descent->quantities[parent], DatumGetNumeric(weight));

	if (earlier != NULL)
	{
		Numeric product = sum;

		sum = numeric_add_opt_error(earlier, product, NULL);
		pfree(product);
		pfree(earlier);
	}
	descent->quantities[child] =
		DatumGetNumeric(DirectFunctionCall1(numeric_trim_scale, NumericGetDatum(sum)));
	pfree(sum);
	job_check_memory_often(child);
}

Numeric *
branch_quantities(const Hierarchy *hierarchy, const Measure *measure, int32 top)
{
	Descent descent = {hierarchy->forest, hierarchy_attachment(hierarchy, measure)->weights,
					   new_zeroed_array(Numeric, hierarchy->forest->count)};

	descent.quantities[top] = int64_to_numeric(1);
	descend(descent.forest, top, measure->weight ? pass_quantity : pass_one, &descent);
	return descent.quantities;
}
