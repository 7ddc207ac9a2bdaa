/* Tells the added rows from the others by their bytes, as the log does. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "argument/keytype.h"
#include "forest/keymap.h"
#include "pg/quote.h"
#include "stored/incremental/row_versions.h"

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

	KeyMap *added;
	int64 *unmet; /* for each added row, how many of its copies have not been read */
	Size capacity;
	KeyList probe;

	KeyMap *places; /* of the rows that were read */
	KeyList place;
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

static KeyLayout *
layout_of_types(const List *types)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, types)
	{
		SqlExpr *part = palloc0(sizeof(SqlExpr));

		part->type = lfirst_oid(cell);
		parts = lappend(parts, part);
	}
	return layout_for_values(parts);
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
	reader->added = keymap_create(layout_of_types(types));
	key_list_init(&reader->probe, reader->added->keys.layout);
	reader->places = keymap_create(layout_of_types(list_make2_oid(OIDOID, TIDOID)));
	key_list_init(&reader->place, reader->places->keys.layout);
}

static void
expect_added_row(VersionReader *reader, const TupleTableSlot *row, int64 count)
{
	Size known = reader->added->keys.count;
	int32 number;

	key_list_clear(&reader->probe);
	key_list_add_values(&reader->probe, row->tts_values, row->tts_isnull);
	keymap_intern(reader->added, &reader->probe, &number);
	reserve_array(reader->unmet, reader->capacity, known + 1);
	reader->unmet[number] = count + ((Size) number < known ? reader->unmet[number] : 0);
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
		if (count > 0 && reader->added != NULL)
			expect_added_row(reader, row, count);
		else
			add_copies(reader->rows[count > 0 ? VERSION_NOW : VERSION_BEFORE], row->tts_values,
					   row->tts_isnull, count > 0 ? count : -count);
	}
}

static bool
is_first_meeting(VersionReader *reader, const TupleTableSlot *row)
{
	Size known = reader->places->keys.count;
	int32 number;

	key_list_clear(&reader->place);
	key_list_add_values(&reader->place, row->tts_values + reader->width,
						row->tts_isnull + reader->width);
	keymap_intern(reader->places, &reader->place, &number);
	return (Size) number == known;
}

/* The rows stay in the order of reading, since a node with several takes its label from the first.
 */
static void
take_present_row(TupleTableSlot *row, void *argument)
{
	VersionReader *reader = argument;
	int32 number;

	Assert(row->tts_nvalid == reader->width + PLACE_COLUMNS);
	if (!is_first_meeting(reader, row))
		return;
	rowstore_add(reader->rows[VERSION_NOW], row->tts_values, row->tts_isnull);

	key_list_clear(&reader->probe);
	key_list_add_values(&reader->probe, row->tts_values, row->tts_isnull);
	keymap_lookup(reader->added, &reader->probe, &number);
	if (number != NO_KEY && reader->unmet[number] > 0)
		reader->unmet[number]--;
	else
		rowstore_add(reader->rows[VERSION_BEFORE], row->tts_values, row->tts_isnull);
}

static void
add_unmet_rows(VersionReader *reader)
{
	const KeyList *added = &reader->added->keys;
	Datum *values = new_array(Datum, reader->width);
	bool *nulls = new_array(bool, reader->width);

	for (Size i = 0; i < added->count; i++)
	{
		key_decode(added->layout, key_at(added, i).words, values, nulls);
		add_copies(reader->rows[VERSION_NOW], values, nulls, reader->unmet[i]);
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
