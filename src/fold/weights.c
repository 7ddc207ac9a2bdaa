/* Sweeps weighted totals upward in exact numerics. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "fold/weights.h"

/* Beyond this, numeric multiplication rounds. */
#define MAX_NUMERIC_SCALE 16383

void
weights_values(const Sums *sums, int scale, const CellTable *passed, int32 node, Numeric *values)
{
	Numeric child = cell_to_numeric(cell_table_cell(passed, node));

	sums_values(sums, node, scale, values);
	if (child == NULL)
	{
		values[CHILD_FACTS] = numeric_from_digits(0, 0, scale);
		values[ALL_FACTS] = values[OWN_FACTS];
		return;
	}
	values[CHILD_FACTS] = numeric_with_scale(child, scale);
	values[ALL_FACTS] =
		numeric_with_scale(numeric_add_opt_error(values[OWN_FACTS], child, NULL), scale);
}

static Numeric
multiply_exactly(Numeric total, Numeric weight)
{
	if (numeric_shown_scale(total) + numeric_shown_scale(weight) > MAX_NUMERIC_SCALE)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("a weighted total has too many decimals to be exact"),
				errdetail("Each level adds its weight's decimals, and a numeric holds %d.",
						  MAX_NUMERIC_SCALE),
				errhint("Round the weights, as in weight => 'round(share, 4)'."));
	return numeric_mul_opt_error(total, weight, NULL);
}

void
weights_sweep(const Sums *sums, int scale, const Datum *weights, const Slice *slice,
			  CellTable *passed)
{
	MemoryContext lasting = CurrentMemoryContext;
	MemoryContext scratch =
		AllocSetContextCreate(lasting, "hierroll weights", ALLOCSET_DEFAULT_SIZES);
	Cell *cells = cell_table_cells(passed);

	for (Size i = slice->members.count; i-- > 0;)
	{
		int32 node = slice->members.nodes[i];
		const int32 *parents;
		int count = forest_parents(slice->forest, node, &parents);
		Numeric values[FACT_SETS];

		CHECK_FOR_INTERRUPTS();
		MemoryContextSwitchTo(scratch);
		weights_values(sums, scale, passed, node, values);
		for (int nth = 0; nth < count; nth++)
		{
			Numeric weight =
				(Numeric) DatumGetPointer(weights[forest_parent_edge(slice->forest, node, nth)]);
			Cell share = cell_borrowing(multiply_exactly(values[ALL_FACTS], weight));

			MemoryContextSwitchTo(lasting);
			cell_add(CELL_NUMERIC_SUM, &cells[parents[nth]], &share);
			MemoryContextSwitchTo(scratch);
		}
		MemoryContextSwitchTo(lasting);
		MemoryContextReset(scratch);
	}
	MemoryContextDelete(scratch);
}
