/*
 * Appends to the change log, reads it and deletes from it, through the heap and not through SQL.
 *
 * Triggers call this before ALTER EXTENSION UPDATE has run, too. So it may rely on nothing but the
 * table and the index as version 0.1.0 made them.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "common/pg_prng.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "pg/progress.h"
#include "stored/incremental/baseline.h"
#include "stored/incremental/change_log.h"

/*
 * A shared counter would make writers wait for each other. Instead an entry leaves a milestone by
 * chance, with such odds that the log has MILESTONES of them when it is full, give or take a tenth.
 */
#define MILESTONES 128
#define ENTRIES_PER_CHECK 256
#define SMALLEST_LOG (MILESTONES * ENTRIES_PER_CHECK)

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
 * These logs were running when this backend last looked. Logging into a paused one does no harm, so
 * it looks again only once in ENTRIES_PER_CHECK entries, not for each statement.
 */
static int32 running_logs[16];

#define running_log(object_id) running_logs[(uint32) (object_id) % lengthof(running_logs)]

static Oid
find_relation(const char *name)
{
	return get_relname_relid(name, get_namespace_oid("hierroll", false));
}

void
change_log_append(int32 object_id, LogEntry entry)
{
	Relation table = table_open(find_relation("change_log"), RowExclusiveLock);
	Relation index = index_open(find_relation("change_log_index"), RowExclusiveLock);
	Datum values[LOG_COLUMNS] = {Int32GetDatum(object_id), CharGetDatum(entry.kind),
								 ObjectIdGetDatum(entry.trigger), PointerGetDatum(entry.data)};
	bool nulls[LOG_COLUMNS] = {[COLUMN_DATA] = entry.data == NULL};
	HeapTuple tuple = heap_form_tuple(RelationGetDescr(table), values, nulls);

	/* A publication FOR ALL TABLES must not carry copies of users' rows. */
	heap_insert(table, tuple, GetCurrentCommandId(true), HEAP_INSERT_NO_LOGICAL, NULL);
	index_insert(index, values, nulls, &tuple->t_self, table, UNIQUE_CHECK_NO, false, NULL);
	heap_freetuple(tuple);
	if (entry.kind == ENTRY_PAUSE)
		running_log(object_id) = 0;
	index_close(index, NoLock);
	table_close(table, NoLock);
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
	log->table = table_open(find_relation("change_log"), lock);
	Assert(RelationGetNumberOfAttributes(log->table) == LOG_COLUMNS);
	log->scan = systable_beginscan(log->table, find_relation("change_log_index"), true,
								   snapshot ? snapshot : &log->dirty, snapshot ? 1 : 2, keys);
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

/* Counts the entries that no refresh is deleting. Those of other open transactions may vanish. */
static int
count_entries(int32 object_id, EntryKind kind, bool only_lasting)
{
	LogScan log;
	int count = 0;

	begin_scan(&log, object_id, NULL, kind, RowExclusiveLock);
	while (systable_getnext(log.scan) != NULL)
		if (!TransactionIdIsValid(log.dirty.xmax) &&
			!(only_lasting && TransactionIdIsValid(log.dirty.xmin)))
			count++;
	end_scan(&log);
	return count;
}

static bool
look_for_pause(int32 object_id)
{
	bool paused = count_entries(object_id, ENTRY_PAUSE, true) > 0;

	running_log(object_id) = paused ? 0 : object_id;
	return paused;
}

bool
change_log_is_paused(int32 object_id)
{
	return running_log(object_id) != object_id && look_for_pause(object_id);
}

/* The log has room for two entries for each changed row, since an update takes two. */
static int64
log_capacity(int32 object_id)
{
	int64 capacity = SMALLEST_LOG;
	LogScan log;
	HeapTuple tuple;

	begin_scan(&log, object_id, NULL, ENTRY_BASELINE, RowExclusiveLock);
	if ((tuple = systable_getnext(log.scan)) != NULL)
	{
		const Baseline *baseline = baseline_decode(read_entry(&log, tuple).data);

		if (baseline != NULL)
			capacity = Max(capacity, 2 * baseline->change_limit);
	}
	end_scan(&log);
	return capacity;
}

static bool
one_in(double odds)
{
	return pg_prng_double(&pg_global_prng_state) * odds < 1;
}

bool
change_log_record(int32 object_id, LogEntry entry)
{
	change_log_append(object_id, entry);
	if (!one_in(ENTRIES_PER_CHECK))
		return true;
	if (look_for_pause(object_id))
		return false;
	if (!one_in((double) log_capacity(object_id) / SMALLEST_LOG))
		return true;

	change_log_append(object_id, (LogEntry){ENTRY_MILESTONE});
	if (count_entries(object_id, ENTRY_MILESTONE, false) < MILESTONES)
		return true;
	change_log_append(object_id, (LogEntry){ENTRY_PAUSE});
	return false;
}

void
change_log_read(int32 object_id, Snapshot snapshot, EntryHandler handler, void *argument)
{
	LogScan log;
	HeapTuple tuple;
	uint64 entries = 0;

	Assert(IsMVCCSnapshot(snapshot));
	begin_scan(&log, object_id, snapshot, 0, AccessShareLock);
	while ((tuple = systable_getnext(log.scan)) != NULL)
	{
		progress_step("reading the change log", entries++);
		handler(read_entry(&log, tuple), argument);
	}
	end_scan(&log);
}

static Oid
entry_trigger(const LogScan *log, HeapTuple tuple)
{
	bool is_null;

	return DatumGetObjectId(
		heap_getattr(tuple, COLUMN_TRIGGER + 1, RelationGetDescr(log->table), &is_null));
}

void
change_log_delete(int32 object_id, Snapshot snapshot, TriggerFilter filter, const void *argument)
{
	LogScan log;
	HeapTuple tuple;
	uint64 entries = 0;

	Assert(IsMVCCSnapshot(snapshot));
	begin_scan(&log, object_id, snapshot, 0, RowExclusiveLock);
	while ((tuple = systable_getnext(log.scan)) != NULL)
	{
		progress_step("emptying the change log", entries++);
		if (filter == NULL || filter(entry_trigger(&log, tuple), argument))
			simple_heap_delete(log.table, &tuple->t_self);
	}
	end_scan(&log);
}
