/* One accumulator. Zeroed, it is empty. It owns the numeric that it points to, if any. */
#ifndef HIERROLL_FOLD_CELL_H
#define HIERROLL_FOLD_CELL_H

#include "fold/amount.h"

typedef enum CellKind
{
	CELL_INTEGER_SUM,
	CELL_NUMERIC_SUM,
	CELL_MIN,
	CELL_MAX
} CellKind;

typedef enum CellForm
{
	CELL_EMPTY,
	CELL_SMALL,
	CELL_WIDE
} CellForm;

typedef union Cell
{
	int128 integer; /* for CELL_INTEGER_SUM */
	struct
	{
		union
		{
			int64 digits;
			Numeric wide;
		} value;
		int16 places;
		int16 scale;
		uint8 form; /* CellForm */
	} number;
} Cell;

/* The result borrows the amount's numeric, or holds a new one in the current context. */
extern Cell cell_from_amount(const Amount *amount);

/* NULL for an empty cell. May return the cell's own numeric. */
extern Numeric cell_to_numeric(const Cell *cell);

/* Of two minima or maxima that are not empty, whether a is the one to keep. */
extern bool cell_beats(CellKind kind, const Cell *a, const Cell *b);

extern void cell_add_number(CellKind kind, Cell *into, const Cell *value);

/* Returns a cell of its own. For sums only. */
extern Cell cell_negated(CellKind kind, const Cell *cell);

static inline bool
cell_is_empty(CellKind kind, const Cell *cell)
{
	return kind == CELL_INTEGER_SUM ? cell->integer == 0 : cell->number.form == CELL_EMPTY;
}

static inline bool
cell_is_wide(CellKind kind, const Cell *cell)
{
	return kind != CELL_INTEGER_SUM && cell->number.form == CELL_WIDE;
}

static inline void
cell_add(CellKind kind, Cell *into, const Cell *value)
{
	if (kind == CELL_INTEGER_SUM)
		into->integer += value->integer;
	else if (value->number.form != CELL_EMPTY)
		cell_add_number(kind, into, value);
}

static inline void
cell_clear(CellKind kind, Cell *cell)
{
	if (cell_is_wide(kind, cell))
		pfree(cell->number.value.wide);
	cell->integer = 0;
}

static inline Cell
cell_borrowing(Numeric value)
{
	return (Cell){
		.number = {.value.wide = value, .scale = numeric_shown_scale(value), .form = CELL_WIDE}};
}

#endif
