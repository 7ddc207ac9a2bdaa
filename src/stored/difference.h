/* How a stored table differs from what it should hold, and the writing of just that. */
#ifndef HIERROLL_STORED_DIFFERENCE_H
#define HIERROLL_STORED_DIFFERENCE_H

#include "stored/stored_tables.h"

/* In the order of writing. */
typedef enum RowChange
{
	ROW_EXTRA,
	ROW_STALE,
	ROW_MISSING
} RowChange;

#define ROW_CHANGES 3

/* The table's columns, and then the ctid of the stored row. */
typedef struct TableRow
{
	Datum *values;
	bool *nulls;
} TableRow;

typedef struct Difference
{
	Oid relid;
	List *columns; /* of OwnedColumn */
	int compared;  /* the later columns only identify a row, and are neither compared nor updated */
	TupleDesc row_type;
	TableRow fresh; /* for the caller to fill */
	Tuplestorestate *rows[ROW_CHANGES];
} Difference;

extern Difference *difference_create(Oid relid, List *columns, int compared);

/* A SELECT of the stored rows as TableRows, with the alias "stored", ready for a WHERE. */
extern char *difference_select(const Difference *difference);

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

extern void difference_clear(Difference *difference);

/* Offers the rows with one kind of change as the relation "fresh", whose ctids are in
 * "hierroll_ctid". */
extern QueryInputs difference_rows(const Difference *difference, RowChange change);

/* Applies the changes of one kind, and returns their number. */
extern uint64 difference_write(const Difference *difference, RowChange change);

/* Releases the temporary files. */
extern void difference_end(Difference *difference);

/* The kB to give a tuplestore, of which a refresh has many. */
extern int row_buffer_size(void);

#endif
