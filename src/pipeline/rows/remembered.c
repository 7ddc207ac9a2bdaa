/* Reads and writes the memory of which source row became which target row. */
#include "postgres.h"

#include "catalog/pg_collation_d.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/remembered.h"
#include "pipeline/rows/step.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/recognise.h"
#include "writeback/statements.h"

static char *
table_name(const StoredObject *object)
{
	return makeObjectName(object->object_name, NULL, "copied_rows");
}

static Oid
find_table(const StoredObject *object)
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
		psprintf("CREATE TABLE %1$s (target %2$s, source %2$s, source_id %2$s, target_id %2$s)",
				 name, "pg_catalog.text COLLATE pg_catalog.\"C\" NOT NULL"));
	ListCell *cell;

	run_ddl("CREATE INDEX ON %s (target)", name);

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

/* Returns the condition that the row "target" is the one that the row "pair" names. */
static char *
names_target_row(const Executable *executable)
{
	const List *columns = describe_columns(executable, executable->target_id);
	List *tests = NIL;
	ListCell *cell;

	/* The CASE keeps the cast from meeting the ids of other tables, which may be of other types. */
	const char *id = "CASE WHEN pair.target OPERATOR(pg_catalog.=) $1 THEN pair.target_id END";

	foreach (cell, columns)
		tests = lappend(
			tests,
			column_equals(
				"target", lfirst(cell),
				as_column_value(
					lfirst(cell),
					needs_json(id_types(columns))
						? psprintf("CAST(%s AS pg_catalog.jsonb) OPERATOR(pg_catalog.->>) %d", id,
								   foreach_current_index(cell))
						: id)));
	return join_strings(tests, " AND ");
}

#define IS_OURS "pair.target OPERATOR(pg_catalog.=) $1 AND pair.source OPERATOR(pg_catalog.=) $2"

static QueryInputs *
table_params(const Remembered *remembered)
{
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));

	query_add_param(inputs, TEXTOID, CStringGetTextDatum(remembered->target), false);
	query_add_param(inputs, TEXTOID, CStringGetTextDatum(remembered->source), false);
	return inputs;
}

/* Runs a statement that has the columns of hierroll.pipeline_target_file as they now would be. */
static List *
run_on_files(const char *sql, const ExecutableRows *rows, Oid table)
{
	const Executable *executable = rows->executable;
	ListCell *cell;

	foreach (cell, describe_columns(executable, executable->target_id))
		if (OidIsValid(((WrittenColumn *) lfirst(cell))->sequence))
			return catalog_query(sql, executable->plan->pipeline->object->id_text,
								 rows->remembered->target, rows->remembered->source,
								 psprintf("%u", table), psprintf("%u", executable->target),
								 psprintf("%u", ((WrittenColumn *) lfirst(cell))->sequence));
	return NIL;
}

/*
 * After TRUNCATE ... RESTART IDENTITY, or in a table that was made anew, a remembered id may name
 * anybody's row. Both give the table and its sequence new files, which VACUUM FULL and setval do
 * not. A restore does, but it makes the memory's own table anew too.
 */
static bool
ids_have_restarted(const ExecutableRows *rows, Oid table)
{
	return run_on_files(
			   "SELECT FROM hierroll.pipeline_target_file "
			   "WHERE (object_id, target, source, copied_rows) = ($1::int, $2, $3, $4::oid) "
			   "AND table_file IS DISTINCT FROM pg_relation_filenode($5::oid) "
			   "AND sequence_file <> pg_relation_filenode($6::oid)",
			   rows, table) != NIL;
}

static void
note_files(const ExecutableRows *rows, Oid table)
{
	run_on_files("INSERT INTO hierroll.pipeline_target_file "
				 "(object_id, target, source, copied_rows, table_file, sequence_file) "
				 "VALUES ($1::int, $2, $3, $4::oid, coalesce(pg_relation_filenode($5::oid), 0), "
				 "pg_relation_filenode($6::oid)) ON CONFLICT (object_id, target, source) "
				 "DO UPDATE SET copied_rows = excluded.copied_rows, "
				 "table_file = excluded.table_file, sequence_file = excluded.sequence_file",
				 rows, table);
}

static Remembered *
describe_pair(const ExecutableRows *rows)
{
	const Executable *executable = rows->executable;
	const List *id = describe_columns(executable, executable->target_id);
	Remembered *remembered = palloc0(sizeof(Remembered));
	TupleDesc columns = CreateTemplateTupleDesc(1 + list_length(id));
	List *names = NIL;
	ListCell *cell;

	TupleDescInitEntry(columns, 1, REMEMBERED_ID, TEXTOID, -1, 0);
	TupleDescInitEntryCollation(columns, 1, C_COLLATION_OID);
	foreach (cell, id)
	{
		const WrittenColumn *column = lfirst(cell);
		int number = foreach_current_index(cell) + 2;

		TupleDescInitEntry(columns, number, column->name, column->type, column->typmod, 0);
		TupleDescInitEntryCollation(columns, number, column->collation);
	}
	foreach (cell, executable->source_id)
		names =
			lappend(names, unconstify(char *, value_column_name(executable->source, lfirst(cell))));
	remembered->source = psprintf("%s (%s)", quote_relation(executable->source),
								  list_member_ptr(names, NULL) ? executable->request->source_key
															   : quote_columns(names));
	remembered->target = psprintf("%s (%s)", quote_relation(executable->target),
								  quote_columns(field_names(executable->target_id)));
	remembered->rows = create_other_store(rows->pipeline_rows, columns);
	return remembered;
}

static Remembered *
find_shared(const PipelineRows *pipeline_rows, const Remembered *wanted)
{
	ListCell *cell;

	foreach (cell, pipeline_rows->plan->executables)
	{
		Remembered *other = rows_of(pipeline_rows, lfirst(cell))->remembered;

		if (other != NULL && strcmp(other->source, wanted->source) == 0 &&
			strcmp(other->target, wanted->target) == 0)
			return other;
	}
	return NULL;
}

static void
keep_pair(TupleTableSlot *row, void *argument)
{
	Remembered *remembered = argument;

	if (row->tts_isnull[1])
		remembered->deleted++;
	else if (!remembered->has_restarted)
		rowstore_add(remembered->rows, row->tts_values, row->tts_isnull);
}

static void
report_restart(ExecutableRows *rows, uint64 doubtful)
{
	char *problem =
		psprintf("%s was emptied or made anew since the last run, so %llu of its rows "
				 "that have remembered ids now count as its own",
				 quote_relation(rows->executable->target), (unsigned long long) doubtful);

	if (rows->pipeline_rows->collects_problems)
		list_problem(rows, problem);
	else
		ereport(WARNING, errmsg("%s", problem));
}

void
read_remembered(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	Oid table = find_table(executable->plan->pipeline->object);
	Remembered *remembered = describe_pair(rows);
	Remembered *shared = find_shared(rows->pipeline_rows, remembered);
	uint64 pairs;

	rows->remembered = shared ? shared : remembered;
	if (shared != NULL || !OidIsValid(table))
		return;
	remembered->has_restarted = ids_have_restarted(rows, table);
	pairs = query_read(psprintf("SELECT pair.source_id, %s FROM %s AS pair "
								"LEFT JOIN %s AS target ON %s WHERE " IS_OURS,
								quote_columns_of("target", field_names(executable->target_id)),
								quote_relation(table), quote_relation(executable->target),
								names_target_row(executable)),
					   table_params(remembered), psprintf("reading %s", executable->name),
					   keep_pair, remembered);
	if (remembered->has_restarted && pairs > remembered->deleted)
		report_restart(rows, pairs - remembered->deleted);
}

void
forget_lost_rows(void *argument)
{
	const ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	const StoredObject *object = executable->plan->pipeline->object;
	Remembered *remembered = rows->remembered;
	Oid table = find_table(object);

	/* A table that a partial restore left off the record must still go with the pipeline. */
	if (OidIsValid(table))
		created_relation_adopt(object, object->schema_name, table_name(object));
	else
		table = create_table(object);
	if (remembered->has_restarted || remembered->deleted > 0)
		query_write(psprintf("DELETE FROM %s AS pair WHERE " IS_OURS "%s", quote_relation(table),
							 remembered->has_restarted
								 ? ""
								 : psprintf(" AND NOT EXISTS (SELECT FROM %s AS target WHERE %s)",
											quote_relation(executable->target),
											names_target_row(executable))),
					table_params(remembered), NULL, NULL);
	note_files(rows, table);
}

void
remember_rows(const ExecutableRows *rows, RowStore *pairs)
{
	const Executable *executable = rows->executable;
	const List *columns = describe_columns(executable, executable->target_id);
	QueryInputs *inputs = table_params(rows->remembered);
	List *values = NIL;
	TupleTableSlot *row;
	ListCell *cell;

	foreach (cell, columns)
		values = lappend(values, unconstify(char *, ((WrittenColumn *) lfirst(cell))->quoted));
	rowstore_offer(pairs, inputs);
	query_write(psprintf("INSERT INTO %s (target, source, source_id, target_id) "
						 "SELECT $1, $2, " REMEMBERED_ID ", %s FROM %s",
						 quote_relation(find_table(executable->plan->pipeline->object)),
						 id_text(values, id_types(columns)), pairs->name),
				inputs, NULL, NULL);
	rowstore_rewind(pairs);
	while ((row = rowstore_next(pairs)) != NULL)
		rowstore_add_slot(row, rows->remembered->rows);
}
