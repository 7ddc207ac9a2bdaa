/* The result of the compare step: how a stored table differs from what it should hold. */
#ifndef HIERROLL_STORED_DIFFERENCE_H
#define HIERROLL_STORED_DIFFERENCE_H

#include "pg/rowstore.h"
#include "stored/refresh_plan.h"

/* Changes are written in this order. */
typedef enum RowChange
{
	ROW_EXTRA,
	ROW_STALE,
	ROW_MISSING
} RowChange;

#define ROW_CHANGES 3

/* A row has the table's columns, and then the ctid of the stored row. */
typedef struct TableRow
{
	Datum *values;
	bool *nulls;
} TableRow;

typedef struct Difference
{
	const StoredTable *table;
	TupleDesc row_type; /* of a TableRow */
	TableRow fresh;		/* the caller fills this with what a row should be */

	/* SQL reads each of these as "fresh", with the ctids in "hierroll_ctid". */
	RowStore *rows[ROW_CHANGES];
} Difference;

/* Returns an empty Difference for each of the plan's tables, in order. */
extern List *differences_create(const RefreshPlan *plan);
extern Difference *difference_of(const List *differences, const StoredTable *table);

/* Frees the rows and their temporary files. */
extern void differences_end(const List *differences);

/* A SELECT of the stored rows as TableRows, with the alias "stored", ready for a WHERE. */
extern char *stored_rows_select(const StoredTable *table);

/* The stored row that starts at that column of a query's row. */
static inline TableRow
table_row_at(const TupleTableSlot *slot, int column)
{
	return (TableRow){slot->tts_values + column, slot->tts_isnull + column};
}

/* The fresh row is not stored; is stored as that row, perhaps differently; or should not exist. */
extern void difference_add(Difference *difference);
extern void difference_compare(Difference *difference, TableRow stored);
extern void difference_remove(Difference *difference, TableRow stored);

#endif
