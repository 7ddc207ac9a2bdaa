/* Finds whether a key may be repeated among a writeback's rows, by sorting the keys' hashes. */
#include "postgres.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"
#include "utils/typcache.h"

#include "pg/compat.h"
#include "pg/memory.h"
#include "writeback/key_hashes.h"

struct KeyHashes
{
	const List *columns;
	FmgrInfo **functions; /* by column; NULL outside the key */
	MemoryContext row_context;
	Tuplesortstate *sort;
};

KeyHashes *
key_hashes_begin(const WriteTarget *target)
{
	KeyHashes *hashes = palloc(sizeof(KeyHashes));
	ListCell *cell;

	Assert(target->key != NIL);
	hashes->columns = target->columns;
	hashes->functions = palloc0(list_length(target->columns) * sizeof(FmgrInfo *));
	foreach (cell, target->columns)
	{
		const WrittenColumn *column = lfirst(cell);
		TypeCacheEntry *type;

		if (!column->is_key)
			continue;
		type =
			lookup_type_cache(column->type, TYPECACHE_EQ_OPR | TYPECACHE_HASH_EXTENDED_PROC_FINFO);
		if (!OidIsValid(type->hash_extended_proc))
			return NULL;
		hashes->functions[foreach_current_index(cell)] = &type->hash_extended_proc_finfo;
	}
	hashes->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_SMALL_SIZES);
	hashes->sort = tuplesort_begin_datum(INT8OID, Int8LessOperator, InvalidOid, false,
										 job_work_mem(), NULL, TUPLESORT_NONE);
	return hashes;
}

/* A key with a NULL in it matches nothing, and so repeats nothing. */
void
key_hashes_add(KeyHashes *hashes, const TupleTableSlot *row)
{
	MemoryContext caller = MemoryContextSwitchTo(hashes->row_context);
	uint64 hash = 0;
	bool has_null = false;

	for (int i = 0; i < list_length(hashes->columns) && !has_null; i++)
	{
		const WrittenColumn *column = list_nth(hashes->columns, i);

		has_null = column->is_key && row->tts_isnull[i];
		if (column->is_key && !has_null)
			hash = hash_combine64(
				hash, DatumGetUInt64(FunctionCall2Coll(hashes->functions[i], column->collation,
													   row->tts_values[i], UInt64GetDatum(0))));
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(hashes->row_context);
	if (!has_null)
		tuplesort_putdatum(hashes->sort, UInt64GetDatum(hash), false);
}

bool
key_hashes_end(KeyHashes *hashes)
{
	bool repeated = false;
	Datum previous = 0;
	Datum hash;
	bool isnull;

	tuplesort_performsort(hashes->sort);
	for (bool first = true; !repeated && next_sorted_datum(hashes->sort, &hash, &isnull);
		 first = false)
	{
		CHECK_FOR_INTERRUPTS();
		repeated = !first && hash == previous;
		previous = hash;
	}
	tuplesort_end(hashes->sort);
	return repeated;
}
