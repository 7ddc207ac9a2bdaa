#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/compat.h"
#include "pg/memory.h"
#include "pg/settings.h"
#include "stored/incremental/net_changes.h"

static TableChanges *
find_table(const Changes *changes, Oid relid)
{
	ListCell *cell;

	foreach (cell, changes->tables)
		if (((TableChanges *) lfirst(cell))->watch->relid == relid)
			return lfirst(cell);
	return NULL;
}

bool
changes_add(Changes *changes, const Watch *watch, LogEntry entry)
{
	TableChanges *table = find_table(changes, watch->relid);

	/* What is left must do for a full refresh. */
	changes->bytes += GetMemoryChunkSpace(entry.data) + 2 * sizeof(LogEntry);
	if (changes->bytes > (Size) hierroll_max_memory * 1024 / 8)
		return false;
	if (table == NULL)
	{
		table = palloc0(sizeof(TableChanges));
		table->watch = watch;
		changes->tables = lappend(changes->tables, table);
	}
	reserve_array(table->entries, table->capacity, table->count + 1);
	table->entries[table->count++] = entry;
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

static void
put_row(Tuplestorestate *rows, TupleDesc columns, bytea *data, int64 count)
{
	Datum values[MaxHeapAttributeNumber + 1];
	bool nulls[MaxHeapAttributeNumber + 1];
	int logged = columns->natts - 1;
	char *position = VARDATA(data);

	for (int i = 0; i < logged; i++)
		values[i] = datumRestore(&position, &nulls[i]);
	values[logged] = Int64GetDatum(count);
	nulls[logged] = false;
	tuplestore_putvalues(rows, columns, values, nulls);
	for (int i = 0; i < logged; i++)
		if (!nulls[i] && !TupleDescAttr(columns, i)->attbyval)
			pfree(DatumGetPointer(values[i]));
}

static int64
settle_table(TableChanges *table, QueryInputs *inputs)
{
	TupleDesc columns = logged_columns(table->watch);
	const LogEntry *entries = table->entries;
	int64 net = 0;
	int64 left = 0;

	table->rows = tuplestore_begin_heap(false, false, row_buffer_size());
	qsort_interruptible(table->entries, table->count, sizeof(LogEntry), compare_data, NULL);
	for (Size i = 0; i < table->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		net += entries[i].kind == ENTRY_ADDED ? 1 : -1;
		if (net == 0 ||
			(i + 1 < table->count && compare_data(&entries[i], &entries[i + 1], NULL) == 0))
			continue;
		put_row(table->rows, columns, entries[i].data, net);
		table->has_removals |= net < 0;
		left += net < 0 ? -net : net;
		net = 0;
	}
	if (left > 0)
	{
		table->name = psprintf("hierroll_changes_%d", list_length(inputs->relations));
		query_add_rows(inputs, table->name, columns, table->rows);
	}
	return left;
}

int64
changes_settle(Changes *changes)
{
	int64 left = 0;
	ListCell *cell;

	foreach (cell, changes->tables)
		left += settle_table(lfirst(cell), &changes->inputs);
	return left;
}

const TableChanges *
changes_of(const Changes *changes, const Measure *measure)
{
	const TableChanges *table = find_table(changes, measure->facts->relid);

	return table != NULL && table->name != NULL ? table : NULL;
}

void
changes_end(const Changes *changes)
{
	ListCell *cell;

	foreach (cell, changes->tables)
		tuplestore_end(((TableChanges *) lfirst(cell))->rows);
}
