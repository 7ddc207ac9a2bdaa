/* Packs keyed rows into a tuplesort by hash, and separates the keys whose hashes collide. */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"
#include "utils/tuplestore.h"

#include "fold/sorter.h"
#include "pg/compat.h"
#include "pg/progress.h"

/* A row as a varlena. */
typedef struct Record
{
	int32 size;
	int32 group;
	uint32 key_length;
	uint32 value_length;
	uint64 words[FLEXIBLE_ARRAY_MEMBER]; /* the key, the value, then the nodes */
} Record;

typedef struct RecordBuffer
{
	char *bytes;
	Size capacity;
} RecordBuffer;

struct Sorter
{
	const KeyLayout *layout;
	bool by_group;
	Tuplesortstate *sort;
	TupleTableSlot *input;
	RecordBuffer current;
	RecordBuffer first;			 /* of the run being handed out */
	Tuplestorestate *collisions; /* rows with the run's hash but another key; NULL if none */
};

Sorter *
sorter_create(const KeyLayout *layout, bool by_group)
{
	Sorter *sorter = palloc0(sizeof(Sorter));
	TupleDesc columns = CreateTemplateTupleDesc(2);

	TupleDescInitEntry(columns, 1, "hash", INT4OID, -1, 0);
	TupleDescInitEntry(columns, 2, "record", BYTEAOID, -1, 0);
	sorter->layout = layout;
	sorter->by_group = by_group;
	sorter->input = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	sorter->sort = tuplesort_begin_heap(columns, 1, &(AttrNumber){1}, &(Oid){Int4LessOperator},
										&(Oid){InvalidOid}, &(bool){false}, job_work_mem(), NULL,
										TUPLESORT_NONE);
	return sorter;
}

static Record *
start_record(RecordBuffer *buffer, Size size)
{
	reserve_array(buffer->bytes, buffer->capacity, size);
	SET_VARSIZE(buffer->bytes, size);
	return (Record *) buffer->bytes;
}

/* Also aligns the record. */
static Record *
copy_record(RecordBuffer *buffer, TupleTableSlot *sorted)
{
	bool is_null;
	const struct varlena *stored =
		(struct varlena *) DatumGetPointer(slot_getattr(sorted, 2, &is_null));
	Record *record = start_record(buffer, VARHDRSZ + VARSIZE_ANY_EXHDR(stored));

	memcpy(VARDATA(record), VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored));
	return record;
}

void
sorter_add(Sorter *sorter, const KeyedRow *row)
{
	Size words = row->key.length + row->value.length;
	Size size = offsetof(Record, words) + words * sizeof(uint64) + row->node_count * sizeof(int32);
	uint32 hash = key_hash(sorter->layout, row->key);
	Record *record;

	if (size > MaxAllocSize)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a fact is too large to be sorted"),
				errhint("Use a shorter value or fact_id."));
	record = start_record(&sorter->current, size);
	record->group = row->group;
	record->key_length = row->key.length;
	record->value_length = row->value.length;
	memcpy(record->words, row->key.words, row->key.length * sizeof(uint64));
	if (row->value.length > 0)
		memcpy(record->words + row->key.length, row->value.words,
			   row->value.length * sizeof(uint64));
	memcpy(record->words + words, row->nodes, row->node_count * sizeof(int32));

	ExecClearTuple(sorter->input);
	sorter->input->tts_values[0] = Int32GetDatum(
		sorter->by_group ? hash_finish(hash_step(hash, (uint64) row->group << 32)) : hash);
	sorter->input->tts_values[1] = PointerGetDatum(record);
	sorter->input->tts_isnull[0] = sorter->input->tts_isnull[1] = false;
	tuplesort_puttupleslot(sorter->sort, ExecStoreVirtualTuple(sorter->input));
}

static inline void
hand_out(const Record *record, RunHandler handler, void *argument)
{
	const int32 *nodes =
		(const int32 *) (record->words + record->key_length + record->value_length);
	KeyedRow row = {{record->words, record->key_length},
					{record->words + record->key_length, record->value_length},
					nodes,
					(const int32 *) ((const char *) record + VARSIZE(record)) - nodes,
					record->group};

	handler(&row, argument);
}

/* Hands out the record if it belongs to the run, and otherwise keeps it for later. */
static void
offer_record(Sorter *sorter, TupleTableSlot *sorted, RunHandler handler, void *argument)
{
	const Record *record = copy_record(&sorter->current, sorted);
	const Record *first = (Record *) sorter->first.bytes;

	if ((!sorter->by_group || record->group == first->group) &&
		key_equal(sorter->layout, (Key){record->words, record->key_length}, first->words))
		hand_out(record, handler, argument);
	else
	{
		if (sorter->collisions == NULL)
			sorter->collisions = tuplestore_begin_heap(false, false, job_work_mem());
		tuplestore_puttupleslot(sorter->collisions, sorted);
	}
}

/* Collisions are few, but their rows may be many: every numeric hashes as its negative does. */
static void
end_hash(Sorter *sorter, RunHandler handler, void *argument)
{
	handler(NULL, argument);
	while (sorter->collisions != NULL)
	{
		Tuplestorestate *rows = sorter->collisions;
		TupleTableSlot *row =
			MakeSingleTupleTableSlot(sorter->input->tts_tupleDescriptor, &TTSOpsMinimalTuple);

		sorter->collisions = NULL;
		for (bool first = true; tuplestore_gettupleslot(rows, true, false, row); first = false)
		{
			CHECK_FOR_INTERRUPTS();
			if (first)
				hand_out(copy_record(&sorter->first, row), handler, argument);
			else
				offer_record(sorter, row, handler, argument);
		}
		handler(NULL, argument);
		ExecDropSingleTupleTableSlot(row);
		tuplestore_end(rows);
	}
}

void
sorter_drain(Sorter *sorter, const char *phase, RunHandler handler, void *argument)
{
	TupleTableSlot *output =
		MakeSingleTupleTableSlot(sorter->input->tts_tupleDescriptor, &TTSOpsMinimalTuple);
	uint64 rows = 0;
	int32 hash = 0;

	tuplesort_performsort(sorter->sort);
	for (; tuplesort_gettupleslot(sorter->sort, true, false, output, NULL); rows++)
	{
		progress_step(phase, rows);
		slot_getallattrs(output);
		if (rows == 0 || DatumGetInt32(output->tts_values[0]) != hash)
		{
			if (rows > 0)
				end_hash(sorter, handler, argument);
			hash = DatumGetInt32(output->tts_values[0]);
			hand_out(copy_record(&sorter->first, output), handler, argument);
		}
		else
			offer_record(sorter, output, handler, argument);
	}
	if (rows > 0)
		end_hash(sorter, handler, argument);
	ExecDropSingleTupleTableSlot(output);
	tuplesort_end(sorter->sort);
}
