/* The rows of a minimum or a maximum that are being worked out, by node and group. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_ROWS_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_EXTREME_ROWS_H

#include "fold/cell.h"
#include "forest/keymap.h"
#include "stored/incremental/measures/delta_rows.h"

typedef struct OwnFact
{
	Numeric value;
	int32 number; /* the same for each node that the fact is linked to */
} OwnFact;

typedef struct ExtremeRow
{
	int32 place; /* among the keys */
	int32 node;	 /* in the present version; NO_NODE if that lacks it */
	Numeric values[FACT_SETS];

	/* These are empty until they are asked for. Facts come with the best first. */
	bool has_facts;
	bool has_children;
	bool is_being_read;
	List *facts;
	List *children; /* of ExtremeRow */
} ExtremeRow;

typedef struct ExtremeRows
{
	const RefreshPlan *plan;
	Changes *changes;
	const HierarchyPair *pair;
	const MeasureDelta *delta;
	CellKind kind;

	KeyMap *places; /* a key is a node's stored id and the groups */
	KeyList probe;
	List *rows;

	KeyMap *facts; /* numbers them */
	int64 room;	   /* for how many more rows to read, before a scan is cheaper */
	const char *obstacle;
} ExtremeRows;

extern ExtremeRows *extreme_rows_create(const RefreshPlan *plan, Changes *changes,
										const HierarchyPair *pair, const MeasureDelta *delta);

/* These take a key as its values. The first returns NULL if there is no such row. */
extern ExtremeRow *extreme_row_find(ExtremeRows *rows, const Datum *key, const bool *nulls);
extern ExtremeRow *extreme_row_add(ExtremeRows *rows, const Datum *key, const bool *nulls);

/* Offers the keys of some ExtremeRows in the columns of delta_new_keys. */
extern const RowStore *extreme_rows_offer(const ExtremeRows *rows, const List *some);

/* Streams a query, and sets the obstacle if it has more rows than there is room for. */
extern void extreme_rows_read(ExtremeRows *rows, const char *sql, RowHandler handler,
							  void *argument);

/* NULL stands for no value, which any other beats. */
static inline bool
extreme_beats(const ExtremeRows *rows, Numeric a, Numeric b)
{
	Cell left;
	Cell right;

	if (a == NULL || b == NULL)
		return a != NULL;
	left = cell_borrowing(a);
	right = cell_borrowing(b);
	return cell_beats(rows->kind, &left, &right);
}

static inline Numeric
extreme_of(const ExtremeRows *rows, Numeric a, Numeric b)
{
	return extreme_beats(rows, b, a) ? b : a;
}

/* A copy of a column's value. */
static inline Numeric
extreme_at(const TupleTableSlot *row, int column)
{
	return row->tts_isnull[column] ? NULL : DatumGetNumericCopy(row->tts_values[column]);
}

#endif
