/* Keeps the paths by their bytes. In that order, all that lie below one path are a range. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "argument/keytype.h"
#include "forest/path.h"
#include "stored/incremental/nodes/path_set.h"

typedef enum OfferedColumn
{
	OFFERED_PATH,
	OFFERED_NUMBER,
	OFFERED_ADDED,
	OFFERED_ADDED_BELOW,
	OFFERED_LOW,
	OFFERED_HIGH,
	OFFERED_COLUMNS
} OfferedColumn;

typedef struct PathReader
{
	PathSet *set;
	List *entries;
} PathReader;

static KeyLookup
nodes_by_path(const Shape *shape)
{
	return (KeyLookup){shape->nodes, list_make1(shape->path_form->key), shape->node_filter};
}

KeyLookup
nodes_below_path(const Shape *shape)
{
	KeyLookup lookup = nodes_by_path(shape);

	lookup.is_range = true;
	return lookup;
}

static KeyList *
probe_for(PathSet *set, Datum key)
{
	key_list_clear(&set->probe);
	key_list_add_values(&set->probe, &key, &(bool){false});
	return &set->probe;
}

PathEntry *
path_set_find(PathSet *set, Datum key)
{
	int32 number;

	keymap_lookup(set->keys, probe_for(set, key), &number);
	return number == NO_KEY ? NULL : list_nth(set->entries, number);
}

/* Returns NULL at the top. */
static text *
parent_key(const PathSet *set, Datum key)
{
	int length;
	text *parent = path_key(set->shape->path_form->separator, DatumGetTextPP(key), &length);
	bool is_top = length < 0 || (length == 0 && !set->has_empty_top);
	text *kept = is_top ? NULL : cstring_to_text_with_len(VARDATA(parent), length);

	pfree(parent);
	return kept;
}

PathEntry *
path_set_find_parent(PathSet *set, Datum key)
{
	text *parent = parent_key(set, key);
	PathEntry *entry;

	if (parent == NULL)
		return NULL;
	entry = path_set_find(set, PointerGetDatum(parent));
	pfree(parent);
	return entry;
}

PathEntry *
path_set_add(PathSet *set, Datum key)
{
	PathEntry *entry = path_set_find(set, key);
	text *parent;

	if (entry != NULL)
		return entry;
	check_stack_depth();
	parent = parent_key(set, key);
	entry = palloc(sizeof(PathEntry));
	*entry = (PathEntry){DatumGetTextPCopy(key),
						 parent ? path_set_add(set, PointerGetDatum(parent)) : NULL};
	keymap_intern(set->keys, probe_for(set, key), &entry->number);
	set->entries = lappend(set->entries, entry);
	job_check_memory_often(entry->number);
	return entry;
}

static void
take_path(TupleTableSlot *row, void *argument)
{
	PathReader *reader = argument;

	if (!row->tts_isnull[0])
		reader->entries = lappend(reader->entries, path_set_add(reader->set, row->tts_values[0]));
}

List *
path_set_add_query(PathSet *set, const char *sql)
{
	PathReader reader = {set};

	query_read(sql, &set->changes->inputs, "finding the nodes concerned", take_path, &reader);
	return reader.entries;
}

static void
count_changed_row(TupleTableSlot *row, void *set)
{
	int64 count = DatumGetInt64(row->tts_values[1]);
	PathEntry *entry;

	if (row->tts_isnull[0])
		return;
	entry = path_set_add(set, row->tts_values[0]);
	entry->added += Max(count, 0);
	entry->removed += Max(-count, 0);
	for (; entry != NULL; entry = entry->parent)
		entry->added_below += Max(count, 0);
}

/* Only a string can be without segments. */
static bool
has_empty_path(const Shape *shape, const Changes *changes, const TableChanges *nodes)
{
	KeyLookup lookup = nodes_by_path(shape);
	const char *is_empty = key_lookup_condition(&lookup, list_make1("''"));

	return shape->path_form->kind == PATH_STRING &&
		   query_count(psprintf("(SELECT FROM %2$s WHERE %1$s OFFSET 0) UNION ALL "
								"SELECT FROM %3$s %4$s WHERE %1$s",
								is_empty, shape->nodes->from, nodes->rows->name,
								shape->nodes->alias),
					   &changes->inputs) > 0;
}

PathSet *
path_set_create(const Shape *shape, Changes *changes, const TableChanges *nodes)
{
	SqlExpr *key = shape->path_form->key;
	PathSet *set = palloc(sizeof(PathSet));

	*set = (PathSet){shape, changes, has_empty_path(shape, changes, nodes),
					 keymap_create(layout_for_keys(list_make1(key), false))};
	key_list_init(&set->probe, set->keys->keys.layout);
	query_read(psprintf("SELECT %s, " CHANGE_COUNT " FROM %s %s%s", key->sql, nodes->rows->name,
						shape->nodes->alias, where_clause(shape->node_filter)),
			   &changes->inputs, NULL, count_changed_row, set);
	return set;
}

/*
 * The bounds are only compared by their bytes, so they need not be valid in the encoding. All
 * but the empty path lie below that, and no index entry is as long as a block.
 */
static void
set_bounds(const PathSet *set, const PathEntry *entry, Datum *values)
{
	char *bound = psprintf("%s%s", text_to_cstring(entry->key), set->shape->path_form->separator);

	if (VARSIZE(entry->key) == VARHDRSZ)
	{
		values[OFFERED_LOW] = CStringGetTextDatum("\x01");
		values[OFFERED_HIGH] =
			PointerGetDatum(cstring_to_text_with_len(memset(palloc(BLCKSZ), 0xFF, BLCKSZ), BLCKSZ));
		return;
	}
	values[OFFERED_LOW] = CStringGetTextDatum(bound);
	bound[strlen(bound) - 1]++;
	values[OFFERED_HIGH] = CStringGetTextDatum(bound);
}

const RowStore *
path_set_offer(const PathSet *set, const List *entries)
{
	static const struct
	{
		const char *name;
		Oid type;
	} offered[] = {{"hierroll_path", TEXTOID},	{"hierroll_number", INT4OID},
				   {"hierroll_added", INT8OID}, {"hierroll_added_below", INT8OID},
				   {"hierroll_low", TEXTOID},	{"hierroll_high", TEXTOID}};
	TupleDesc columns = CreateTemplateTupleDesc(OFFERED_COLUMNS);
	RowStore *rows;
	ListCell *cell;

	for (int i = 0; i < OFFERED_COLUMNS; i++)
		TupleDescInitEntry(columns, i + 1, offered[i].name, offered[i].type, -1, 0);
	rows = changes_new_rows(set->changes, columns);
	foreach (cell, entries)
	{
		const PathEntry *entry = lfirst(cell);
		Datum values[OFFERED_COLUMNS] = {PointerGetDatum(entry->key), Int32GetDatum(entry->number),
										 Int64GetDatum(entry->added),
										 Int64GetDatum(entry->added_below)};

		CHECK_FOR_INTERRUPTS();
		set_bounds(set, entry, values);
		rowstore_add(rows, values, (bool[OFFERED_COLUMNS]){0});
	}
	changes_offer(set->changes, rows);
	return rows;
}

char *
path_rows_sql(const Shape *shape, const RowStore *paths, const char *columns, bool is_sample)
{
	KeyLookup lookup = nodes_by_path(shape);

	return psprintf("SELECT hierroll_found.* FROM %s, LATERAL (SELECT %s FROM %s WHERE %s %s) "
					"hierroll_found",
					paths->name, columns, shape->nodes->from,
					key_lookup_condition(&lookup, list_make1("hierroll_path")),
					is_sample ? "LIMIT hierroll_added OPERATOR(pg_catalog.+) 1" : "OFFSET 0");
}
