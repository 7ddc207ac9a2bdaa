/* A number for each of some rows, which are told apart by their bytes. */
#ifndef HIERROLL_STORED_INCREMENTAL_CHANGES_ROW_COUNTS_H
#define HIERROLL_STORED_INCREMENTAL_CHANGES_ROW_COUNTS_H

#include "executor/tuptable.h"

#include "forest/keymap.h"

typedef struct RowCounts
{
	KeyMap *rows;
	int64 *counts; /* by a row's number in the map */

	/* These are private. */
	KeyList probe;
	Size capacity;
} RowCounts;

/* The columns are a list of SqlExpr, of which only the types matter. */
extern RowCounts *row_counts_create(const List *columns);

/* Adds to the count of the row that the slot has from that column on, and returns the sum. */
extern int64 row_counts_add(RowCounts *counts, const TupleTableSlot *row, int first, int64 count);

/* The number of that row, or NO_KEY. */
extern int32 row_counts_find(RowCounts *counts, const TupleTableSlot *row, int first);

#endif
