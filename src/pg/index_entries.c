/* Sorts the entries of each B-tree before it inserts them. */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/index.h"
#include "catalog/pg_am_d.h"
#include "executor/executor.h"
#include "utils/rel.h"
#include "utils/tuplesort.h"

#include "pg/compat.h"
#include "pg/index_entries.h"
#include "pg/memory.h"
#include "pg/progress.h"

typedef struct OpenIndex
{
	Relation relation;
	IndexInfo *info;
	ExprState *predicate;	/* NULL unless it is partial */
	Tuplesortstate *sorted; /* NULL unless it is a B-tree */
} OpenIndex;

struct IndexEntries
{
	Relation table;
	EState *estate;
	List *indexes; /* of OpenIndex */
};

IndexEntries *
index_entries_begin(ResultRelInfo *target, EState *estate)
{
	IndexEntries *entries = palloc(sizeof(IndexEntries));

	*entries = (IndexEntries){target->ri_RelationDesc, estate};
	for (int i = 0; i < target->ri_NumIndices; i++)
	{
		OpenIndex *index;

		if (!target->ri_IndexRelationInfo[i]->ii_ReadyForInserts)
			continue;
		index = palloc(sizeof(OpenIndex));
		*index = (OpenIndex){target->ri_IndexRelationDescs[i], target->ri_IndexRelationInfo[i]};
		Assert(index->info->ii_ExclusionOps == NULL && index->relation->rd_index->indimmediate);
		index->predicate = ExecPrepareQual(index->info->ii_Predicate, estate);
		if (index->relation->rd_rel->relam == BTREE_AM_OID)
			index->sorted = tuplesort_begin_index_btree(
				entries->table, index->relation, false, false,
				job_work_mem() / target->ri_NumIndices, NULL, TUPLESORT_NONE);
		entries->indexes = lappend(entries->indexes, index);
	}
	return entries;
}

static void
insert_entry(const IndexEntries *entries, const OpenIndex *index, Datum *values, bool *nulls,
			 ItemPointer row)
{
	index_insert(index->relation, values, nulls, row, entries->table,
				 index->info->ii_Unique ? UNIQUE_CHECK_YES : UNIQUE_CHECK_NO, false, index->info);
}

void
index_entries_add(IndexEntries *entries, TupleTableSlot *row, bool is_heap_only)
{
	ExprContext *context = GetPerTupleExprContext(entries->estate);
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	ListCell *cell;

	context->ecxt_scantuple = row;
	foreach (cell, entries->indexes)
	{
		const OpenIndex *index = lfirst(cell);
		Datum values[INDEX_MAX_KEYS];
		bool nulls[INDEX_MAX_KEYS];

		if ((is_heap_only && !index_summarizes(index->info)) ||
			!ExecQual(index->predicate, context))
			continue;
		FormIndexDatum(index->info, row, entries->estate, values, nulls);
		if (index->sorted != NULL)
			tuplesort_putindextuplevalues(index->sorted, index->relation, &row->tts_tid, values,
										  nulls);
		else
			insert_entry(entries, index, values, nulls, &row->tts_tid);
	}
	MemoryContextSwitchTo(caller);
	ResetExprContext(context);
}

static void
insert_sorted(const IndexEntries *entries, const OpenIndex *index, const char *phase)
{
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(entries->estate));
	IndexTuple entry;

	tuplesort_performsort(index->sorted);
	for (uint64 done = 0; (entry = tuplesort_getindextuple(index->sorted, true)) != NULL; done++)
	{
		Datum values[INDEX_MAX_KEYS];
		bool nulls[INDEX_MAX_KEYS];

		progress_step(phase, done);
		index_deform_tuple(entry, RelationGetDescr(index->relation), values, nulls);
		insert_entry(entries, index, values, nulls, &entry->t_tid);
		ResetPerTupleExprContext(entries->estate);
	}
	MemoryContextSwitchTo(caller);
	tuplesort_end(index->sorted);
}

void
index_entries_finish(IndexEntries *entries, const char *phase)
{
	ListCell *cell;

	foreach (cell, entries->indexes)
		if (((OpenIndex *) lfirst(cell))->sorted != NULL)
			insert_sorted(entries, lfirst(cell), phase);
}
