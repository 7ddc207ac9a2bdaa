/* Adds and compares the cells that hold a minimum, a maximum or a numeric sum. */
#include "postgres.h"

#include "utils/builtins.h"

#include "fold/cell.h"
#include "pg/compat.h"
#include "pg/memory.h"

/* With no more places than this, any two small cells can be compared in 128 bits. */
#define MAX_SMALL_PLACES 4

Cell
cell_from_amount(const Amount *amount)
{
	if (amount->wide != NULL || amount->places > MAX_SMALL_PLACES ||
		magnitude_of(amount->digits) > PG_INT64_MAX)
		return cell_borrowing(amount_to_numeric(amount));
	return (Cell){.number = {{amount->digits}, amount->places, amount->scale, CELL_SMALL}};
}

Numeric
cell_to_numeric(const Cell *cell)
{
	if (cell->number.form == CELL_SMALL)
		return numeric_from_digits(cell->number.value.digits, cell->number.places,
								   cell->number.scale);
	return cell->number.form == CELL_WIDE ? cell->number.value.wide : NULL;
}

static int
compare_as_numerics(const Cell *a, const Cell *b)
{
	Numeric left = cell_to_numeric(a);
	Numeric right = cell_to_numeric(b);
	int order = DatumGetInt32(
		DirectFunctionCall2(numeric_cmp, NumericGetDatum(left), NumericGetDatum(right)));

	if (a->number.form == CELL_SMALL)
		pfree(left);
	if (b->number.form == CELL_SMALL)
		pfree(right);
	return order;
}

bool
cell_beats(CellKind kind, const Cell *a, const Cell *b)
{
	int order;

	Assert(kind == CELL_MIN || kind == CELL_MAX);
	Assert(!cell_is_empty(kind, a) && !cell_is_empty(kind, b));
	if (a->number.form == CELL_SMALL && b->number.form == CELL_SMALL)
	{
		int128 left = (int128) a->number.value.digits * (int64) place_values[b->number.places];
		int128 right = (int128) b->number.value.digits * (int64) place_values[a->number.places];

		order = (left > right) - (left < right);
	}
	else
		order = compare_as_numerics(a, b);

	/* Between 1.0 and 1.00 the scale decides, so that the order of the rows does not. */
	if (order == 0)
		return a->number.scale > b->number.scale;
	return kind == CELL_MIN ? order < 0 : order > 0;
}

void
cell_add_number(CellKind kind, Cell *into, const Cell *value)
{
	Cell result = *value;

	if (kind == CELL_NUMERIC_SUM && into->number.form != CELL_EMPTY)
		result = cell_borrowing(
			numeric_add_opt_error(into->number.value.wide, value->number.value.wide, NULL));
	else if (into->number.form != CELL_EMPTY && !cell_beats(kind, value, into))
		return;
	else if (value->number.form == CELL_WIDE)
		result.number.value.wide = numeric_copy(value->number.value.wide);

	/* A fold allocates only numerics outside its arrays, so the limit is checked as they grow. */
	if (cell_is_wide(kind, &result) &&
		(!cell_is_wide(kind, into) ||
		 VARSIZE(result.number.value.wide) > VARSIZE(into->number.value.wide)))
		job_check_memory(CurrentMemoryContext, 0);
	cell_clear(kind, into);
	*into = result;
}

Cell
cell_negated(CellKind kind, const Cell *cell)
{
	Assert(kind == CELL_INTEGER_SUM || kind == CELL_NUMERIC_SUM);
	if (kind == CELL_INTEGER_SUM)
		return (Cell){.integer = -cell->integer};
	if (cell->number.form == CELL_EMPTY)
		return *cell;
	return cell_borrowing(DatumGetNumeric(
		DirectFunctionCall1(numeric_uminus, NumericGetDatum(cell->number.value.wide))));
}
