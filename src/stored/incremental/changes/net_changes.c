/* Turns the logged rows of each fact table into a relation of its net changes, for SQL to read. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/compat.h"
#include "pg/memory.h"
#include "pg/settings.h"
#include "stored/incremental/changes/net_changes.h"

/* Few of the stores are large at once. */
#define STORES_IN_WORK_MEM 2

static TableChanges *
find_table(const Changes *changes, WatchRole role, Oid relid)
{
	ListCell *cell;

	foreach (cell, changes->tables)
	{
		TableChanges *table = lfirst(cell);

		if (table->watch->role == role && table->watch->relid == relid)
			return table;
	}
	return NULL;
}

static TableChanges *
table_of_watch(Changes *changes, const Watch *watch)
{
	TableChanges *table = find_table(changes, watch->role, watch->relid);

	if (table == NULL)
	{
		table = palloc0(sizeof(TableChanges));
		table->watch = watch;
		changes->tables = lappend(changes->tables, table);
	}
	return table;
}

Changes *
changes_create(void)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll changes", ALLOCSET_DEFAULT_SIZES);
	Changes *changes = MemoryContextAllocZero(context, sizeof(Changes));

	changes->context = context;
	return changes;
}

static void
drop_largest_table(Changes *changes)
{
	TableChanges *largest = linitial(changes->tables);
	ListCell *cell;

	foreach (cell, changes->tables)
		if (((TableChanges *) lfirst(cell))->bytes > largest->bytes)
			largest = lfirst(cell);
	for (Size i = 0; i < largest->count; i++)
		pfree(largest->entries[i].data);
	pfree(largest->entries);
	changes->bytes -= largest->bytes;
	*largest = (TableChanges){largest->watch, .is_too_large = true};
}

bool
changes_add(Changes *changes, const Watch *watch, LogEntry entry)
{
	TableChanges *table = table_of_watch(changes, watch);
	Size bytes = GetMemoryChunkSpace(entry.data) + 2 * sizeof(LogEntry);

	Assert(CurrentMemoryContext == changes->context);
	Assert(entry.kind == ENTRY_ADDED || entry.kind == ENTRY_REMOVED);
	if (table->is_too_large)
		return false;
	reserve_array(table->entries, table->capacity, table->count + 1);
	table->entries[table->count++] = entry;
	table->bytes += bytes;
	changes->bytes += bytes;

	/* The changes may take an eighth of the memory, which leaves room to roll them up. */
	if (changes->bytes > (Size) hierroll_max_memory * 1024 / 8)
		drop_largest_table(changes);
	return true;
}

static int
compare_data(const void *a, const void *b, void *argument)
{
	const bytea *left = ((const LogEntry *) a)->data;
	const bytea *right = ((const LogEntry *) b)->data;

	if (VARSIZE(left) != VARSIZE(right))
		return VARSIZE(left) < VARSIZE(right) ? -1 : 1;
	return memcmp(left, right, VARSIZE(left));
}

static TupleDesc
logged_columns(const Watch *watch)
{
	TupleDesc columns = CreateTemplateTupleDesc(list_length(watch->columns) + 1);

	for (AttrNumber i = 1; i < columns->natts; i++)
	{
		const char *name = list_nth(watch->columns, i - 1);
		Oid type;
		int32 typmod;
		Oid collation;

		get_atttypetypmodcoll(watch->relid, get_attnum(watch->relid, name), &type, &typmod,
							  &collation);
		TupleDescInitEntry(columns, i, name, type, typmod, 0);
		TupleDescInitEntryCollation(columns, i, collation);
	}
	TupleDescInitEntry(columns, columns->natts, CHANGE_COUNT, INT8OID, -1, 0);
	return columns;
}

/* datumRestore trusts its input, which is a length or one of these, and then the value. */
#define SERIALIZED_BY_VALUE (-1)
#define SERIALIZED_NULL (-2)

static bool
holds_columns(const bytea *data, TupleDesc columns)
{
	int64 size = VARSIZE(data) - VARHDRSZ;
	int64 offset = 0;

	for (int i = 0; i < columns->natts - 1; i++)
	{
		int header;

		if (offset + (int64) sizeof(header) > size)
			return false;
		memcpy(&header, VARDATA(data) + offset, sizeof(header));
		offset += sizeof(header);
		if (header == SERIALIZED_NULL)
			continue;
		if (TupleDescAttr(columns, i)->attbyval ? header != SERIALIZED_BY_VALUE : header <= 0)
			return false;
		offset += header == SERIALIZED_BY_VALUE ? sizeof(Datum) : header;
	}
	return offset == size;
}

static void
put_row(RowStore *rows, bytea *data, int64 count)
{
	TupleDesc columns = rows->columns;
	Datum values[MaxHeapAttributeNumber + 1];
	bool nulls[MaxHeapAttributeNumber + 1];
	int logged = columns->natts - 1;
	char *position = VARDATA(data);

	for (int i = 0; i < logged; i++)
		values[i] = datumRestore(&position, &nulls[i]);
	values[logged] = Int64GetDatum(count);
	nulls[logged] = false;
	rowstore_add(rows, values, nulls);
	for (int i = 0; i < logged; i++)
		if (!nulls[i] && !TupleDescAttr(columns, i)->attbyval)
			pfree(DatumGetPointer(values[i]));
}

/* Equal rows have equal bytes, so sorting brings each row's entries together. */
static int64
net_table(TableChanges *table)
{
	const LogEntry *entries = table->entries;
	int64 net = 0;
	int64 left = 0;

	qsort_interruptible(table->entries, table->count, sizeof(LogEntry), compare_data, NULL);
	for (Size i = 0; i < table->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		net += entries[i].kind == ENTRY_ADDED ? 1 : -1;
		if (net == 0 ||
			(i + 1 < table->count && compare_data(&entries[i], &entries[i + 1], NULL) == 0))
			continue;
		if (!holds_columns(entries[i].data, table->rows->columns))
			return -1;
		put_row(table->rows, entries[i].data, net);
		left += net < 0 ? -net : net;
		net = 0;
	}
	return left;
}

const TableChanges *
changes_net(Changes *changes, const Watch *watch)
{
	MemoryContext caller = MemoryContextSwitchTo(changes->context);
	TableChanges *table = table_of_watch(changes, watch);

	Assert(watch_logs_rows(watch->role) && table->rows == NULL && !table->is_too_large);
	table->rows = changes_new_rows(changes, logged_columns(watch));
	table->net_count = net_table(table);
	changes_offer(changes, table->rows);
	MemoryContextSwitchTo(caller);
	return table->net_count >= 0 ? table : NULL;
}

TableChanges *
changes_of(const Changes *changes, WatchRole role, const Scope *source)
{
	return find_table(changes, role, source->relid);
}

RowStore *
changes_new_rows(Changes *changes, TupleDesc columns)
{
	MemoryContext caller = MemoryContextSwitchTo(changes->context);
	RowStore *rows = rowstore_create(psprintf("hierroll_rows_%d", list_length(changes->stores)),
									 CreateTupleDescCopy(columns), STORES_IN_WORK_MEM);

	changes->stores = lappend(changes->stores, rows);
	MemoryContextSwitchTo(caller);
	return rows;
}

void
changes_offer(Changes *changes, const RowStore *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(changes->context);

	rowstore_offer(rows, &changes->inputs);
	MemoryContextSwitchTo(caller);
}

RowStore *
changes_keep_query(Changes *changes, const char *sql)
{
	RowStore *rows = changes_new_rows(
		changes, ExecCleanTypeFromTL(query_analyze(sql, &changes->inputs)->targetList));

	query_read(sql, &changes->inputs, "finding the nodes concerned", rowstore_add_slot, rows);
	changes_offer(changes, rows);
	return rows;
}

void
changes_free(Changes *changes)
{
	ListCell *cell;

	foreach (cell, changes->stores)
		rowstore_end(lfirst(cell));
	MemoryContextDelete(changes->context);
}
