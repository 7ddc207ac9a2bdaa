/* Tells the added rows from the others by their bytes, as the log does. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/quote.h"
#include "stored/incremental/changes/row_counts.h"
#include "stored/incremental/changes/row_versions.h"

/* The query's last columns, after those of the store. */
enum
{
	PLACE_TABLE,
	PLACE_ROW,
	PLACE_COLUMNS
};

typedef struct VersionReader
{
	RowStore *rows[VERSIONS];
	int width;

	RowCounts *unmet;  /* for each added row, how many of its copies have not been read */
	RowCounts *places; /* of the rows that were read */
} VersionReader;

/* The count's column is 0 in the rows of a version, so that a row has at least one column. */
char *
row_versions_columns(const TableChanges *table)
{
	const List *names = table->watch->columns;

	return psprintf("%s%s0::pg_catalog.int8 AS " CHANGE_COUNT
					", tableoid AS hierroll_table, ctid AS hierroll_row",
					quote_columns(names), names ? ", " : "");
}

static RowCounts *
counts_of_types(const List *types)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, types)
	{
		SqlExpr *part = palloc0(sizeof(SqlExpr));

		part->type = lfirst_oid(cell);
		parts = lappend(parts, part);
	}
	return row_counts_create(parts);
}

static void
add_copies(RowStore *rows, Datum *values, bool *nulls, int64 count)
{
	for (; count > 0; count--)
	{
		CHECK_FOR_INTERRUPTS();
		rowstore_add(rows, values, nulls);
	}
}

static void
begin_matching(VersionReader *reader, TupleDesc columns)
{
	List *types = NIL;

	for (int i = 0; i < columns->natts; i++)
		types = lappend_oid(types, TupleDescAttr(columns, i)->atttypid);
	reader->unmet = counts_of_types(types);
	reader->places = counts_of_types(list_make2_oid(OIDOID, TIDOID));
}

static void
take_changed_rows(VersionReader *reader, RowStore *changed)
{
	TupleTableSlot *row;

	rowstore_rewind(changed);
	while ((row = rowstore_next(changed)) != NULL)
	{
		int64 count = DatumGetInt64(row->tts_values[reader->width - 1]);

		row->tts_values[reader->width - 1] = Int64GetDatum(0);
		if (count > 0 && reader->unmet != NULL)
			row_counts_add(reader->unmet, row, 0, count);
		else
			add_copies(reader->rows[count > 0 ? VERSION_NOW : VERSION_BEFORE], row->tts_values,
					   row->tts_isnull, count > 0 ? count : -count);
	}
}

/* The order of reading is kept, since a node with several rows takes its label from the first. */
static void
take_present_row(TupleTableSlot *row, void *argument)
{
	VersionReader *reader = argument;
	int32 number;

	Assert(row->tts_nvalid == reader->width + PLACE_COLUMNS);
	if (row_counts_add(reader->places, row, reader->width, 1) > 1)
		return;
	rowstore_add(reader->rows[VERSION_NOW], row->tts_values, row->tts_isnull);

	number = row_counts_find(reader->unmet, row, 0);
	if (number != NO_KEY && reader->unmet->counts[number] > 0)
		reader->unmet->counts[number]--;
	else
		rowstore_add(reader->rows[VERSION_BEFORE], row->tts_values, row->tts_isnull);
}

static void
add_unmet_rows(VersionReader *reader)
{
	const KeyList *added = &reader->unmet->rows->keys;
	Datum *values = new_array(Datum, reader->width);
	bool *nulls = new_array(bool, reader->width);

	for (Size i = 0; i < added->count; i++)
	{
		key_decode(added->layout, key_at(added, i).words, values, nulls);
		add_copies(reader->rows[VERSION_NOW], values, nulls, reader->unmet->counts[i]);
	}
}

/* The query may be NULL. */
static RowVersions
read_versions(Changes *changes, const TableChanges *table, const char *sql, uint64 *rows_read)
{
	TupleDesc columns = table->rows->columns;
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll versions", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	VersionReader reader = {
		{changes_new_rows(changes, columns), changes_new_rows(changes, columns)}, columns->natts};

	if (sql != NULL)
		begin_matching(&reader, columns);
	take_changed_rows(&reader, table->rows);
	if (sql != NULL)
	{
		*rows_read = query_read(sql, &changes->inputs, "reading the rows concerned",
								take_present_row, &reader);
		add_unmet_rows(&reader);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);

	for (Version version = 0; version < VERSIONS; version++)
		changes_offer(changes, reader.rows[version]);
	return (RowVersions){{reader.rows[VERSION_BEFORE], reader.rows[VERSION_NOW]}};
}

RowVersions
row_versions_read(Changes *changes, const TableChanges *table, const char *sql)
{
	uint64 rows;
	RowVersions versions = read_versions(
		changes, table,
		psprintf("SELECT * FROM (%s) found LIMIT " INT64_FORMAT, sql, changes->limit + 1), &rows);

	if (rows > changes->limit)
		versions.rows[VERSION_NOW] = NULL;
	return versions;
}

RowVersions
row_versions_read_all(Changes *changes, const TableChanges *table, const Scope *source)
{
	uint64 rows;

	return read_versions(changes, table,
						 psprintf("SELECT %s FROM %s", row_versions_columns(table), source->from),
						 &rows);
}

/* Measures that have the same rows share a scan of them. */
RowVersions
row_versions_of_changes(Changes *changes, TableChanges *table)
{
	if (!row_versions_are_whole(table->versions))
		table->versions = read_versions(changes, table, NULL, NULL);
	return table->versions;
}
