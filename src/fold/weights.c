/*
 * Sweeps weighted totals upward, exactly. Each level adds decimals, so a child value starts as an
 * int64 in its cell, and turns into a numeric when it outgrows that. Most nodes are near a leaf.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "fold/amount_math.h"
#include "fold/weights.h"

#define LOOKAHEAD 16

/* Adds a cell that is empty or small. Returns false if the result would not be small. */
static inline bool
add_small(Amount *sum, const Cell *cell)
{
	Amount other = {cell->number.value.digits, NULL, cell->number.places};
	int places = Max(sum->places, other.places);
	int128 ours;
	int128 theirs;

	if (cell->number.form == CELL_WIDE || !amount_digits_at(sum, places, &ours) ||
		!amount_digits_at(&other, places, &theirs) || !fits_int64(ours + theirs))
		return false;
	*sum = (Amount){ours + theirs, NULL, places};
	return true;
}

static inline bool
small_total(const Sums *sums, const CellTable *passed, int32 node, int128 *own, Amount *total)
{
	int128 digits[FACT_SETS];

	sums_integers(sums, node, digits);
	*own = digits[OWN_FACTS];
	*total = (Amount){*own, NULL, sums->places};
	return sums->digits_only && add_small(total, cell_table_cell(passed, node));
}

/* As numeric_with_scale would give it. */
static Numeric
small_numeric(int64 digits, int places, int scale)
{
	int needed = 4 * places;

	for (int64 rest = digits; needed > scale && rest % 10 == 0; rest /= 10)
		needed--;
	return numeric_from_digits(digits, places, Max(needed, scale));
}

void
weights_values(const Sums *sums, int scale, const CellTable *passed, int32 node, Numeric *values)
{
	const Cell *cell = cell_table_cell(passed, node);
	Numeric child;
	Amount total;
	int128 own;

	if (small_total(sums, passed, node, &own, &total))
	{
		values[OWN_FACTS] = numeric_from_digits(own, sums->places, scale);
		values[CHILD_FACTS] = small_numeric(cell->number.value.digits, cell->number.places, scale);
		values[ALL_FACTS] = cell->number.form == CELL_EMPTY
								? values[OWN_FACTS]
								: small_numeric(total.digits, total.places, scale);
		return;
	}

	child = cell_to_numeric(cell);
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

/* Adds the total times the weight to a cell. Returns false, doing nothing, unless all is small. */
static inline bool
pass_small(const Amount *total, Datum weight, Cell *into)
{
	Amount share;

	if (!multiply_digits(total->digits, total->places, weight, &share) || !add_small(&share, into))
		return false;
	*into = (Cell){.number = {{share.digits}, share.places, 4 * share.places, CELL_SMALL}};
	return true;
}

static void
add_wide(Cell *into, Numeric share)
{
	Cell value = cell_borrowing(share);

	if (into->number.form == CELL_SMALL)
		*into = cell_borrowing(cell_to_numeric(into));
	cell_add(CELL_NUMERIC_SUM, into, &value);
}

/* A weight lies two scattered reads away from its node. */
static inline void
prefetch_weights(const Datum *weights, const Slice *slice, Size i)
{
	const Forest *forest = slice->forest;
	int32 far;
	int32 near;

	if (i < 2 * LOOKAHEAD)
		return;
	far = forest->edge[slice->members.nodes[i - 2 * LOOKAHEAD]];
	near = forest->edge[slice->members.nodes[i - LOOKAHEAD]];
	if (far >= 0)
		prefetch(&weights[far]);
	if (near >= 0)
		prefetch(DatumGetPointer(weights[near]));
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
		Numeric values[FACT_SETS] = {NULL};
		Amount total;
		int128 own;
		bool is_small = small_total(sums, passed, node, &own, &total);

		CHECK_FOR_INTERRUPTS();
		prefetch_weights(weights, slice, i);
		for (int nth = 0; nth < count; nth++)
		{
			Datum weight = weights[forest_parent_edge(slice->forest, node, nth)];
			Numeric share;

			if (is_small && pass_small(&total, weight, &cells[parents[nth]]))
				continue;
			MemoryContextSwitchTo(scratch);
			if (values[ALL_FACTS] == NULL)
				weights_values(sums, scale, passed, node, values);
			share = multiply_exactly(values[ALL_FACTS], (Numeric) DatumGetPointer(weight));
			MemoryContextSwitchTo(lasting);
			add_wide(&cells[parents[nth]], share);
		}
		if (values[ALL_FACTS] != NULL)
			MemoryContextReset(scratch);
	}
	MemoryContextDelete(scratch);
}
