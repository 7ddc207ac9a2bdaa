/*
 * Rows that are kept for later: in memory while they are few, and then in a temporary file. SQL can
 * read them as a relation, any number of times, and C can read them in order.
 */
#ifndef HIERROLL_PG_ROWSTORE_H
#define HIERROLL_PG_ROWSTORE_H

#include "pg/query.h"

typedef struct RowStore
{
	const char *name;  /* in SQL, not quoted; NULL if only C reads the rows */
	TupleDesc columns; /* may be set late, by a caller that learns it from the first row */

	/* These are private. */
	Tuplestorestate *tuples;
	TupleTableSlot *slot;
	MemoryContext context;
} RowStore;

/*
 * Stores that are held at the same time divide work_mem equally, and `sharers` says how many they
 * are. The store belongs to the current memory context, and its file to the current resource owner.
 */
extern RowStore *rowstore_create(const char *name, TupleDesc columns, int sharers);

/* Frees the rows and the file. Every store must be ended, and a second call does nothing. */
extern void rowstore_end(RowStore *store);

static inline void
rowstore_add(RowStore *store, Datum *values, bool *nulls)
{
	Assert(store->tuples != NULL && store->columns != NULL);
	tuplestore_putvalues(store->tuples, store->columns, values, nulls);
}

/* Adds a row that has the store's columns. This is a RowHandler, whose argument is the store. */
extern void rowstore_add_slot(TupleTableSlot *row, void *store);

extern int64 rowstore_count(const RowStore *store);

/* Lets statements read the store by its name. The planner is told how many rows it has now. */
extern void rowstore_offer(const RowStore *store, QueryInputs *inputs);

/*
 * Reads the rows from C: rewind, and then call rowstore_next until it returns NULL. A row has
 * tts_values and tts_isnull filled, and lasts until the next call.
 */
extern void rowstore_rewind(RowStore *store);
extern TupleTableSlot *rowstore_next(RowStore *store);

#endif
