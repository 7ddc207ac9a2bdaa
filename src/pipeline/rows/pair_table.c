/* Makes the table of a pipeline's memory, and writes the SQL for the ids in it. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/copy_marks.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/pair_table.h"
#include "pipeline/rows/remembered.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/recognise.h"

static char *
table_name(const StoredObject *object)
{
	return makeObjectName(object->object_name, NULL, "copied_rows");
}

Oid
pair_table_find(const StoredObject *object)
{
	return created_relation_find(object, object->schema_name, table_name(object));
}

/* The owner's default privileges do not apply, since the ids tell which source rows were taken. */
static Oid
create_table(const StoredObject *object)
{
	const char *name = quote_qualified_identifier(object->schema_name, table_name(object));
	Oid table = created_relation_make(
		object, object->schema_name, table_name(object),
		psprintf("CREATE TABLE %1$s (target %2$s, source %2$s, source_id %2$s, target_id %2$s, "
				 "is_copy pg_catalog.bool, sequence_value pg_catalog.int8, " MARK_COLUMN_DEFINITIONS
				 ")",
				 name, "pg_catalog.text COLLATE pg_catalog.\"C\" NOT NULL"));
	ListCell *cell;

	/* Without a replica identity, a publication of all tables would forbid deletes. */
	run_ddl("ALTER TABLE %s REPLICA IDENTITY FULL", name);
	run_ddl("COMMENT ON TABLE %s IS %s", name, quote_literal_cstr(COPIED_ROWS_COMMENT));
	foreach (cell,
			 catalog_query("SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' "
						   "ELSE grantee::regrole::text END FROM pg_class, aclexplode(relacl) "
						   "WHERE oid = $1::oid AND grantee <> relowner",
						   psprintf("%u", table)))
		run_ddl("REVOKE ALL ON %s FROM %s", name, ((char **) lfirst(cell))[0]);
	return table;
}

Oid
pair_table_claim(const StoredObject *object)
{
	Oid table = pair_table_find(object);

	if (!OidIsValid(table))
		return create_table(object);

	/* A table that a partial restore left off the record must still go with the pipeline. */
	created_relation_adopt(object, object->schema_name, table_name(object));
	return table;
}

/* JSON writes dates and times in one way under any date style. */
static bool
needs_json(const List *types)
{
	return list_length(types) > 1 || TypeCategory(linitial_oid(types)) == TYPCATEGORY_DATETIME;
}

static char *
id_text(const List *values, const List *types)
{
	List *parts = NIL;
	ListCell *value;
	ListCell *type;

	forboth (value, values, type, types)
		parts =
			lappend(parts, TypeCategory(lfirst_oid(type)) == TYPCATEGORY_DATETIME
							   ? lfirst(value)
							   : psprintf("CAST(%s AS pg_catalog.text)", (char *) lfirst(value)));
	if (!needs_json(types))
		return linitial(parts);
	return psprintf("CAST(pg_catalog.jsonb_build_array(%s) AS pg_catalog.text)",
					join_strings(parts, ", "));
}

/* The text is compared as it is, so it must not depend on the pipeline's time zone. */
char *
source_id_text(const RowQuery *query)
{
	List *values = NIL;
	List *types = NIL;
	ListCell *cell;

	foreach (cell, query->rows->executable->source_id)
	{
		char *value = source_value(query, lfirst(cell));

		types = lappend_oid(types, getBaseType(((SqlExpr *) lfirst(cell))->type));
		values = lappend(values, llast_oid(types) == TIMESTAMPTZOID
									 ? psprintf("(%s AT TIME ZONE 'UTC')", value)
									 : value);
	}
	return id_text(values, types);
}

static List *
id_types(const List *columns)
{
	List *types = NIL;
	ListCell *cell;

	foreach (cell, columns)
		types = lappend_oid(types, ((WrittenColumn *) lfirst(cell))->type);
	return types;
}

char *
target_id_text(const List *values, const List *columns)
{
	return id_text(values, id_types(columns));
}

/* Returns the SQL for one part of a pair's target id, in that column's type. */
static char *
pair_target_id(const Executable *executable, const WrittenColumn *column)
{
	const List *columns = describe_columns(executable, executable->target_id);

	/* The CASE keeps the cast from meeting the ids of other tables, which may be of other types. */
	const char *id = "CASE WHEN pair.target OPERATOR(pg_catalog.=) $1 THEN pair.target_id END";

	if (needs_json(id_types(columns)))
		id = psprintf("CAST(%s AS pg_catalog.jsonb) OPERATOR(pg_catalog.->>) %d", id,
					  find_string(field_names(executable->target_id), column->name));
	return as_column_value(column, id);
}

char *
pair_names_target(const Executable *executable)
{
	List *tests = NIL;
	ListCell *cell;

	foreach (cell, describe_columns(executable, executable->target_id))
		tests = lappend(
			tests, column_equals("target", lfirst(cell), pair_target_id(executable, lfirst(cell))));
	return join_strings(tests, " AND ");
}

static QueryInputs *
table_params(const Remembered *remembered)
{
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));

	query_add_param(inputs, TEXTOID, CStringGetTextDatum(remembered->target), false);
	query_add_param(inputs, TEXTOID, CStringGetTextDatum(remembered->source), false);
	return inputs;
}

/* The table may lack statistics, and without an index on the id a bad guess would be quadratic. */
static GucScope
begin_settings(const Executable *executable)
{
	GucScope settings = fix_output_settings();

	guc_set("jit", "off");
	if (!columns_are_unique(executable->target, field_names(executable->target_id)))
		prefer_hash_joins();
	return settings;
}

uint64
pair_table_read(const ExecutableRows *rows, const char *sql, RowHandler handler, void *argument)
{
	GucScope settings = begin_settings(rows->executable);
	uint64 count = query_read(sql, table_params(rows->remembered),
							  psprintf("reading %s", rows->executable->name), handler, argument);

	guc_scope_end(settings);
	return count;
}

uint64
pair_table_write(const ExecutableRows *rows, const char *sql)
{
	GucScope settings = begin_settings(rows->executable);
	QueryInputs *inputs = table_params(rows->remembered);
	uint64 count;

	rowstore_offer(rows->remembered->added, inputs);
	count = query_write(sql, inputs, NULL, NULL);
	guc_scope_end(settings);
	return count;
}
