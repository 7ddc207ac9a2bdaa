/*
 * Appends to the change log, reads it and deletes from it, through the heap and not through SQL.
 *
 * Triggers call this before ALTER EXTENSION UPDATE has run, too. So it may rely on nothing but the
 * table as version 0.1.0 made it. Its indexes may be renamed, added, rebuilt or dropped.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_opfamily_d.h"
#include "catalog/pg_type_d.h"
#include "common/pg_prng.h"
#include "executor/executor.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "pg/compat.h"
#include "pg/progress.h"
#include "stored/incremental/log/change_log.h"
#include "stored/incremental/log/pending_batches.h"

/*
 * A shared counter would make writers wait for each other. Instead a row leaves a milestone by
 * chance, with such odds that a table has MILESTONES of them when its share of the log is full,
 * give or take a tenth.
 */
#define MILESTONES 128
#define MIN_ROWS_PER_MILESTONE MAX_ROWS_PER_ENTRY

enum
{
	COLUMN_OBJECT_ID,
	COLUMN_KIND,
	COLUMN_TRIGGER,
	COLUMN_DATA,
	LOG_COLUMNS
};

typedef struct LogScan
{
	Relation table;
	SysScanDesc scan;
	SnapshotData dirty;
} LogScan;

/*
 * An origin that was not paused when this backend last looked. Logging into a paused log does no
 * harm, so it looks again only when a milestone may be due, not for each statement.
 */
typedef struct RunningTrigger
{
	Oid origin;
	double rows_per_milestone; /* by the baseline that was last read, or 0 */
} RunningTrigger;

static RunningTrigger running_triggers[61];

#define running_trigger(origin) running_triggers[(origin) % lengthof(running_triggers)]

bool
change_log_exists(void)
{
	return OidIsValid(get_relname_relid("change_log", get_namespace_oid("hierroll", true)));
}

static Relation
open_log(LOCKMODE lock)
{
	Relation table =
		table_open(get_relname_relid("change_log", get_namespace_oid("hierroll", false)), lock);

	Assert(RelationGetNumberOfAttributes(table) == LOG_COLUMNS);
	return table;
}

/* Whether it is usable, and is an index like the one that the extension made. */
static bool
is_lookup_index(Relation index)
{
	const FormData_pg_index *form = index->rd_index;

	return form->indisvalid && !form->indisunique && form->indnatts == 2 &&
		   form->indnkeyatts == 2 && form->indkey.values[0] == COLUMN_OBJECT_ID + 1 &&
		   form->indkey.values[1] == COLUMN_KIND + 1 &&
		   index->rd_opfamily[0] == INTEGER_BTREE_FAM_OID && index->rd_indoption[0] == 0 &&
		   heap_attisnull(index->rd_indextuple, Anum_pg_index_indpred, NULL);
}

/* Returns NULL if none of these indexes is one. */
static Relation
open_lookup_index(const List *indexes, LOCKMODE lock)
{
	ListCell *cell;

	foreach (cell, indexes)
	{
		Relation index = index_open(lfirst_oid(cell), lock);

		if (is_lookup_index(index))
			return index;
		index_close(index, lock);
	}
	return NULL;
}

static void
insert_in_all_indexes(Relation table, HeapTuple tuple)
{
	EState *estate = CreateExecutorState();
	TupleTableSlot *row = MakeSingleTupleTableSlot(RelationGetDescr(table), &TTSOpsHeapTuple);
	ResultRelInfo target;

	InitResultRelInfo(&target, table, 0, NULL, 0);
	ExecOpenIndices(&target, false);
	insert_index_entries(&target, ExecStoreHeapTuple(tuple, row, false), estate);
	ExecCloseIndices(&target);
	ExecDropSingleTupleTableSlot(row);
	FreeExecutorState(estate);
}

static void
append_as_of(int32 object_id, LogEntry entry, CommandId command)
{
	Relation table = open_log(RowExclusiveLock);
	List *indexes = RelationGetIndexList(table);
	Relation only_index =
		list_length(indexes) == 1 ? open_lookup_index(indexes, RowExclusiveLock) : NULL;
	Datum values[LOG_COLUMNS] = {Int32GetDatum(object_id), CharGetDatum(entry.kind),
								 ObjectIdGetDatum(entry.trigger), PointerGetDatum(entry.data)};
	bool nulls[LOG_COLUMNS] = {[COLUMN_DATA] = entry.data == NULL};
	HeapTuple tuple = heap_form_tuple(RelationGetDescr(table), values, nulls);

	/* A publication FOR ALL TABLES must not carry copies of users' rows. */
	heap_insert(table, tuple, command, HEAP_INSERT_NO_LOGICAL, NULL);

	/* The usual case is spared starting an executor for each row. */
	if (only_index != NULL)
	{
		index_insert(only_index, values, nulls, &tuple->t_self, table, UNIQUE_CHECK_NO, false,
					 NULL);
		index_close(only_index, NoLock);
	}
	else
		insert_in_all_indexes(table, tuple);
	heap_freetuple(tuple);
	list_free(indexes);
	if (entry.kind == ENTRY_PAUSE || entry.kind == ENTRY_TABLE_PAUSE)
		memset(running_triggers, 0, sizeof(running_triggers));
	table_close(table, NoLock);
}

void
change_log_append(int32 object_id, LogEntry entry)
{
	append_as_of(object_id, entry, GetCurrentCommandId(true));
}

/* Without a lookup index, this scans the table. */
static void
begin_scan_with(LogScan *log, Snapshot snapshot, ScanKey keys, int key_count, LOCKMODE lock)
{
	Relation index;

	log->table = open_log(lock);
	index = open_lookup_index(RelationGetIndexList(log->table), AccessShareLock);
	log->scan = systable_beginscan(log->table, index ? RelationGetRelid(index) : InvalidOid,
								   index != NULL, snapshot, key_count, keys);
	if (index != NULL)
		index_close(index, AccessShareLock);
}

/* With a snapshot, the scan gives all entries that it sees. Without, one kind, committed or not. */
static void
begin_scan(LogScan *log, int32 object_id, Snapshot snapshot, EntryKind kind, LOCKMODE lock)
{
	ScanKeyData keys[2];

	ScanKeyInit(&keys[0], COLUMN_OBJECT_ID + 1, BTEqualStrategyNumber, F_INT4EQ,
				Int32GetDatum(object_id));
	ScanKeyInit(&keys[1], COLUMN_KIND + 1, BTEqualStrategyNumber, F_CHAREQ, CharGetDatum(kind));
	InitDirtySnapshot(log->dirty);
	begin_scan_with(log, snapshot ? snapshot : &log->dirty, keys, snapshot ? 1 : 2, lock);
}

static void
end_scan(const LogScan *log)
{
	systable_endscan(log->scan);
	table_close(log->table, NoLock);
}

static LogEntry
read_entry(const LogScan *log, HeapTuple tuple)
{
	Datum values[LOG_COLUMNS];
	bool nulls[LOG_COLUMNS];

	heap_deform_tuple(tuple, RelationGetDescr(log->table), values, nulls);
	return (LogEntry){DatumGetChar(values[COLUMN_KIND]), DatumGetObjectId(values[COLUMN_TRIGGER]),
					  nulls[COLUMN_DATA] ? NULL : DatumGetByteaPCopy(values[COLUMN_DATA])};
}

static Datum
entry_column(const LogScan *log, HeapTuple tuple, int column)
{
	bool is_null;

	return heap_getattr(tuple, column + 1, RelationGetDescr(log->table), &is_null);
}

/*
 * Counts the entries of that kind and trigger that no refresh is deleting. Those of other open
 * transactions do not count, since they may vanish.
 */
static int
count_entries(int32 object_id, LogEntry like)
{
	LogScan log;
	HeapTuple tuple;
	int count = 0;

	begin_scan(&log, object_id, NULL, like.kind, RowExclusiveLock);
	while ((tuple = systable_getnext(log.scan)) != NULL)
		if (DatumGetObjectId(entry_column(&log, tuple, COLUMN_TRIGGER)) == like.trigger &&
			!TransactionIdIsValid(log.dirty.xmax) && !TransactionIdIsValid(log.dirty.xmin))
			count++;
	end_scan(&log);
	return count;
}

static bool
look_for_pause(LogWriter writer)
{
	bool paused = count_entries(writer.object_id, (LogEntry){ENTRY_PAUSE}) > 0 ||
				  count_entries(writer.object_id, (LogEntry){ENTRY_TABLE_PAUSE, writer.origin}) > 0;

	running_trigger(writer.origin) = (RunningTrigger){paused ? InvalidOid : writer.origin};
	return paused;
}

bool
change_log_is_paused(LogWriter writer)
{
	return running_trigger(writer.origin).origin != writer.origin && look_for_pause(writer);
}

const Baseline *
change_log_baseline(int32 object_id)
{
	const Baseline *baseline = NULL;
	LogScan log;
	HeapTuple tuple;

	begin_scan(&log, object_id, NULL, ENTRY_BASELINE, AccessShareLock);
	if ((tuple = systable_getnext(log.scan)) != NULL)
		baseline = baseline_decode(read_entry(&log, tuple).data);
	end_scan(&log);
	return baseline;
}

static bool
one_in(double odds)
{
	return pg_prng_double(&pg_global_prng_state) * odds < 1;
}

bool
change_log_record(LogWriter writer, bytea *data, int rows, CommandId command)
{
	LogEntry milestone = {ENTRY_MILESTONE, writer.origin};
	const Baseline *baseline;
	RunningTrigger *running = &running_trigger(writer.origin);
	double expected = Max(running->origin == writer.origin ? running->rows_per_milestone : 0,
						  MIN_ROWS_PER_MILESTONE);

	Assert(rows > 0 && rows <= MAX_ROWS_PER_ENTRY);
	append_as_of(writer.object_id, (LogEntry){ENTRY_TOUCHED, writer.trigger, data}, command);
	if (!one_in(expected / rows))
		return true;
	if (look_for_pause(writer))
		return false;

	/* The log has room for two rows for each change, since an update takes two. */
	baseline = change_log_baseline(writer.object_id);
	running->rows_per_milestone = baseline ? 2.0 * baseline->change_limit / MILESTONES : 0;
	if (!one_in(running->rows_per_milestone / expected))
		return true;
	append_as_of(writer.object_id, milestone, command);
	if (count_entries(writer.object_id, milestone) < MILESTONES)
		return true;

	/* Without a baseline of ours the next refresh is full anyway, and may be that of 0.1.0. */
	if (baseline != NULL)
		append_as_of(writer.object_id, (LogEntry){ENTRY_TABLE_PAUSE, writer.origin}, command);
	else
		append_as_of(writer.object_id, (LogEntry){ENTRY_PAUSE}, command);
	return false;
}

void
change_log_read(int32 object_id, Snapshot snapshot, EntryHandler handler, void *argument)
{
	LogScan log;
	HeapTuple tuple;
	uint64 entries = 0;

	Assert(IsMVCCSnapshot(snapshot));
	pending_batches_write();
	begin_scan(&log, object_id, snapshot, 0, AccessShareLock);
	while ((tuple = systable_getnext(log.scan)) != NULL)
	{
		progress_step("reading the change log", entries++);
		handler(read_entry(&log, tuple), argument);
	}
	end_scan(&log);
}

/* Another transaction may be deleting it too, if it has taken it for a stray. */
static void
delete_entry(const LogScan *log, HeapTuple tuple, bool wait)
{
	TM_FailureData failure;

	if (heap_delete(log->table, &tuple->t_self, GetCurrentCommandId(true), InvalidSnapshot, wait,
					&failure, false) == TM_Updated)
		elog(ERROR, "an entry of the change log was updated concurrently");
}

void
change_log_delete(int32 object_id, Snapshot snapshot, TriggerFilter filter, const void *argument)
{
	LogScan log;
	HeapTuple tuple;
	uint64 entries = 0;

	Assert(IsMVCCSnapshot(snapshot));
	pending_batches_write();
	begin_scan(&log, object_id, snapshot, 0, RowExclusiveLock);
	while ((tuple = systable_getnext(log.scan)) != NULL)
	{
		progress_step("emptying the change log", entries++);
		if (filter == NULL ||
			filter(DatumGetObjectId(entry_column(&log, tuple, COLUMN_TRIGGER)), argument))
			delete_entry(&log, tuple, true);
	}
	end_scan(&log);
}

static bool
is_tracked(int32 object_id, Snapshot snapshot)
{
	Relation table =
		table_open(get_relname_relid("stored_hierarchy", get_namespace_oid("hierroll", false)),
				   AccessShareLock);
	AttrNumber column = get_attnum(RelationGetRelid(table), "tracked");
	Oid index = primary_key_index(table);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;
	bool is_null;
	bool tracked;

	ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_INT4EQ, Int32GetDatum(object_id));
	scan = systable_beginscan(table, index, OidIsValid(index), snapshot, 1, &key);
	row = systable_getnext(scan);
	tracked =
		row != NULL && DatumGetBool(heap_getattr(row, column, RelationGetDescr(table), &is_null));
	systable_endscan(scan);
	table_close(table, AccessShareLock);
	return tracked;
}

/* Finds the least id above *object_id that has an entry, dead or alive. */
static bool
next_object(int64 *object_id)
{
	int64 least = PG_INT64_MAX;
	ScanKeyData key;
	LogScan log;
	HeapTuple tuple;

	ScanKeyEntryInitialize(&key, 0, COLUMN_OBJECT_ID + 1, BTGreaterStrategyNumber, INT8OID,
						   InvalidOid, F_INT48GT, Int64GetDatum(*object_id));
	begin_scan_with(&log, SnapshotAny, &key, 1, RowExclusiveLock);
	while ((tuple = systable_getnext(log.scan)) != NULL)
	{
		least = Min(least, DatumGetInt32(entry_column(&log, tuple, COLUMN_OBJECT_ID)));
		if (log.scan->irel != NULL)
			break;
	}
	end_scan(&log);
	*object_id = least;
	return least != PG_INT64_MAX;
}

void
change_log_delete_strays(void)
{
	int64 object_id = PG_INT64_MIN;
	uint64 entries = 0;

	while (next_object(&object_id))
	{
		LogScan log;
		HeapTuple tuple;

		if (is_tracked(object_id, GetActiveSnapshot()))
			continue;
		begin_scan(&log, object_id, GetActiveSnapshot(), 0, RowExclusiveLock);
		while ((tuple = systable_getnext(log.scan)) != NULL)
		{
			progress_step("emptying the change log", entries++);
			delete_entry(&log, tuple, false);
		}
		end_scan(&log);
	}
}

/* Only the update script declares this, for as long as it runs. */
SQL_FUNCTION(hierroll_delete_stray_entries);
Datum
hierroll_delete_stray_entries(PG_FUNCTION_ARGS)
{
	PushActiveSnapshot(GetTransactionSnapshot());
	change_log_delete_strays();
	PopActiveSnapshot();
	PG_RETURN_VOID();
}
