/* A tuplestore, with the name and the columns that SQL needs to read it. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "pg/memory.h"
#include "pg/rowstore.h"

/* This is the least that work_mem itself can be. */
#define MIN_KILOBYTES 64

RowStore *
rowstore_create(const char *name, TupleDesc columns, int sharers)
{
	RowStore *store = palloc(sizeof(RowStore));
	MemoryContext caller;

	Assert(sharers > 0);

	/* Freed tuples would stay in the caller's context, and count against hierroll.max_memory. */
	*store = (RowStore){.name = name,
						.columns = columns,
						.context = AllocSetContextCreate(CurrentMemoryContext, "hierroll row store",
														 ALLOCSET_DEFAULT_SIZES)};
	caller = MemoryContextSwitchTo(store->context);
	store->tuples =
		tuplestore_begin_heap(false, false, Max(job_work_mem() / sharers, MIN_KILOBYTES));
	MemoryContextSwitchTo(caller);
	return store;
}

void
rowstore_end(RowStore *store)
{
	if (store->tuples == NULL)
		return;
	if (store->slot != NULL)
		ExecDropSingleTupleTableSlot(store->slot);
	tuplestore_end(store->tuples);
	MemoryContextDelete(store->context);
	*store = (RowStore){.name = store->name, .columns = store->columns};
}

void
rowstore_add_slot(TupleTableSlot *row, void *store)
{
	Assert(((RowStore *) store)->tuples != NULL);
	tuplestore_puttupleslot(((RowStore *) store)->tuples, row);
}

int64
rowstore_count(const RowStore *store)
{
	Assert(store->tuples != NULL);
	return tuplestore_tuple_count(store->tuples);
}

void
rowstore_offer(const RowStore *store, QueryInputs *inputs)
{
	Assert(store->tuples != NULL && store->name != NULL && store->columns != NULL);
	query_add_rows(inputs, store->name, store->columns, store->tuples);
}

void
rowstore_rewind(RowStore *store)
{
	MemoryContext caller;

	Assert(store->tuples != NULL && store->columns != NULL);
	caller = MemoryContextSwitchTo(store->context);
	if (store->slot == NULL)
		store->slot = MakeSingleTupleTableSlot(store->columns, &TTSOpsMinimalTuple);

	/* Each scan by SQL has left a read pointer of its own selected. */
	tuplestore_select_read_pointer(store->tuples, 0);
	tuplestore_rescan(store->tuples);
	MemoryContextSwitchTo(caller);
}

TupleTableSlot *
rowstore_next(RowStore *store)
{
	MemoryContext caller;
	bool found;

	Assert(store->slot != NULL);
	CHECK_FOR_INTERRUPTS();

	/* The slot frees a row read from disk, so that row must outlast the caller's context. */
	caller = MemoryContextSwitchTo(store->context);
	tuplestore_select_read_pointer(store->tuples, 0);
	found = tuplestore_gettupleslot(store->tuples, true, false, store->slot);
	MemoryContextSwitchTo(caller);
	if (!found)
		return NULL;
	slot_getallattrs(store->slot);
	return store->slot;
}
