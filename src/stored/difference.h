/* The result of the compare step: how a stored table differs from what it should hold. */
#ifndef HIERROLL_STORED_DIFFERENCE_H
#define HIERROLL_STORED_DIFFERENCE_H

#include "pg/direct_write.h"
#include "pg/image.h"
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
	ImageType *types;	/* of its columns */
	TableRow fresh;		/* the caller fills this with what a row should be */

	/* SQL reads each of these as "fresh", with the ctids in "hierroll_ctid". */
	RowStore *rows[ROW_CHANGES];

	/* For what postponed rows are made from. It is emptied once they are, or at the end. */
	MemoryContext context;

	/* These are private. */
	List *postponed;
	DirectWrite *destination; /* of postponed rows, while they are being made */
	uint64 sent;			  /* how many went there */
} Difference;

/* Calls difference_add for each of some rows. It must run no SQL. */
typedef void (*AddRows)(void *argument);

/* Returns an empty Difference for each of the plan's tables, in order. */
extern List *differences_create(const RefreshPlan *plan);
extern Difference *difference_of(const List *differences, const StoredTable *table);

/* Frees the rows and their temporary files. */
extern void differences_end(const List *differences);

/* A SELECT of the stored rows as TableRows, with the alias "stored", ready for a WHERE. */
extern char *stored_rows_select(const StoredTable *table);

/* Reads all of those rows, under the active snapshot. */
extern void stored_rows_read(const Difference *difference, const char *phase, RowHandler handler,
							 void *argument);

/* The stored row that starts at that column of a query's row. */
static inline TableRow
table_row_at(const TupleTableSlot *slot, int column)
{
	return (TableRow){slot->tts_values + column, slot->tts_isnull + column};
}

/* Whether the first `count` values have the same images. */
static inline bool
rows_are_equal(TableRow a, TableRow b, const ImageType *types, int count)
{
	for (int i = 0; i < count; i++)
		if (a.nulls[i] != b.nulls[i] ||
			(!a.nulls[i] && !images_are_equal(a.values[i], b.values[i], types[i])))
			return false;
	return true;
}

/* The fresh row is not stored; is stored as that row, perhaps differently; or should not exist. */
extern void difference_add(Difference *difference);
extern void difference_compare(Difference *difference, TableRow stored);
extern void difference_remove(Difference *difference, TableRow stored);

/* The two halves of difference_compare. */
extern bool difference_is_stale(const Difference *difference, TableRow stored);
extern void difference_replace(Difference *difference, const ItemPointerData *stored);

static inline const ItemPointerData *
stored_row_place(const Difference *difference, TableRow stored)
{
	Assert(!stored.nulls[difference->row_type->natts - 1]);
	return (ItemPointer) DatumGetPointer(stored.values[difference->row_type->natts - 1]);
}

/*
 * Missing rows may be most of a table, and so are best made when they can go straight into it. This
 * leaves them until then. All that `add` uses must last that long.
 */
extern void difference_postpone(Difference *difference, AddRows add, void *argument);

/* Whether there are rows with that change, postponed or not. */
extern bool difference_has(const Difference *difference, RowChange change);

/* Makes the postponed rows, and adds them to rows[ROW_MISSING]. */
extern void difference_keep_postponed(Difference *difference);

/* Makes the postponed rows, inserts them, and returns their number. */
extern uint64 difference_insert_postponed(Difference *difference, DirectWrite *write);

#endif
