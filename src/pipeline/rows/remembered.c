/* Reads and writes the memory of which source row became which target row. */
#include "postgres.h"

#include "catalog/pg_am_d.h"
#include "catalog/pg_collation_d.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/copy_marks.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/remembered.h"
#include "pipeline/rows/step.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/recognise.h"
#include "writeback/statements.h"

/* A message names at most this many of the rows that are in doubt. */
#define MAX_IDS_SHOWN 10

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
		psprintf("CREATE TABLE %1$s (target %2$s, source %2$s, source_id %2$s, target_id %2$s, "
				 "is_copy pg_catalog.bool, " MARK_COLUMN_DEFINITIONS ")",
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

/* The memory may lack statistics, and without an index on the id a bad guess would be quadratic. */
static GucScope
begin_memory_settings(const Executable *executable)
{
	GucScope settings = fix_output_settings();

	guc_set("jit", "off");
	if (!columns_are_unique(executable->target, field_names(executable->target_id)))
		prefer_hash_joins();
	return settings;
}

static uint64
write_memory(const ExecutableRows *rows, const char *sql)
{
	GucScope settings = begin_memory_settings(rows->executable);
	QueryInputs *inputs = table_params(rows->remembered);
	uint64 count;

	rowstore_offer(rows->remembered->added, inputs);
	count = query_write(sql, inputs, NULL, NULL);
	guc_scope_end(settings);
	return count;
}

/* The lock is one that LOCK TABLE grants only to a role with one of these rights. */
void
lock_remembered_targets(const PipelinePlan *plan)
{
	ListCell *cell;

	if (!OidIsValid(find_table(plan->pipeline->object)))
		return;
	foreach (cell, plan->executables)
	{
		const Executable *executable = lfirst(cell);

		if (is_remembered(executable) && ids_can_recur(executable) &&
			pg_class_aclcheck(executable->target, GetUserId(),
							  ACL_UPDATE | ACL_DELETE | ACL_TRUNCATE) == ACLCHECK_OK)
			query_write(psprintf("LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE",
								 quote_relation(executable->target)),
						NULL, NULL, NULL);
	}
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
	remembered->added = create_other_store(rows->pipeline_rows, columns);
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

/* Returns whether the target row is the pair's copy, or NULL if only the user can tell. */
static char *
is_the_copy(const Executable *executable, Oid table)
{
	if (!ids_can_recur(executable))
		return "true";
	return psprintf("CASE WHEN %s THEN true ELSE pair.is_copy END",
					row_bears_marks(executable, table));
}

typedef struct PairReading
{
	Remembered *remembered;
	uint64 doubtful;
	List *doubtful_ids; /* of the first few, as literals */
} PairReading;

/* After the columns of the store, the row has the result of is_the_copy, and the id as text. */
static void
keep_pair(TupleTableSlot *row, void *argument)
{
	PairReading *reading = argument;
	Remembered *remembered = reading->remembered;
	int verdict = remembered->rows->columns->natts;

	if (row->tts_isnull[1] ||
		(!row->tts_isnull[verdict] && !DatumGetBool(row->tts_values[verdict])))
	{
		remembered->has_lost_rows = true;
		return;
	}
	if (row->tts_isnull[verdict] && reading->doubtful++ < MAX_IDS_SHOWN)
		reading->doubtful_ids =
			lappend(reading->doubtful_ids,
					quote_literal_cstr(TextDatumGetCString(row->tts_values[verdict + 1])));
	rowstore_add(remembered->rows, row->tts_values, row->tts_isnull);
	remembered->has_old_pairs = true;
}

static void
refuse_doubtful_rows(ExecutableRows *rows, const PairReading *reading, Oid table)
{
	raise_or_list(
		rows, ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
		psprintf("cannot tell edited copies in %s from other rows that have taken their ids: "
				 "%llu changed since the last run, with target_id %s%s",
				 quote_relation(rows->executable->target), (unsigned long long) reading->doubtful,
				 join_strings(reading->doubtful_ids, ", "),
				 reading->doubtful > MAX_IDS_SHOWN ? ", ..." : ""),
		psprintf("If they are copies, which the run may write over, say so with: "
				 "UPDATE %s SET is_copy = true WHERE target = %s AND is_copy IS NULL; "
				 "if they are the target's own, set it to false, and the source rows are copied "
				 "anew. Add a condition on target_id to answer for some of them.",
				 quote_relation(table), quote_literal_cstr(reading->remembered->target)));
}

void
read_remembered(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	Oid table = find_table(executable->plan->pipeline->object);
	PairReading reading = {.remembered = describe_pair(rows)};
	Remembered *shared = find_shared(rows->pipeline_rows, reading.remembered);
	GucScope settings;

	rows->remembered = shared ? shared : reading.remembered;
	if (shared != NULL || !OidIsValid(table))
		return;
	settings = begin_memory_settings(executable);
	query_read(psprintf("SELECT pair.source_id, %s, %s, pair.target_id FROM %s AS pair "
						"LEFT JOIN %s AS target ON %s WHERE " IS_OURS,
						quote_columns_of("target", field_names(executable->target_id)),
						is_the_copy(executable, table), quote_relation(table),
						quote_relation(executable->target), names_target_row(executable)),
			   table_params(reading.remembered), psprintf("reading %s", executable->name),
			   keep_pair, &reading);
	guc_scope_end(settings);
	if (reading.doubtful > 0)
		refuse_doubtful_rows(rows, &reading, table);
}

static void
forget_pairs_unless(const ExecutableRows *rows, Oid table, const char *condition)
{
	write_memory(rows, psprintf("DELETE FROM %s AS pair WHERE " IS_OURS " AND NOT EXISTS "
								"(SELECT FROM %s AS target WHERE %s AND %s)",
								quote_relation(table), quote_relation(rows->executable->target),
								names_target_row(rows->executable), condition));
}

void
forget_lost_rows(void *argument)
{
	const ExecutableRows *rows = argument;
	const StoredObject *object = rows->executable->plan->pipeline->object;
	Oid table = find_table(object);

	/* A table that a partial restore left off the record must still go with the pipeline. */
	if (OidIsValid(table))
		created_relation_adopt(object, object->schema_name, table_name(object));
	else
		table = create_table(object);
	if (rows->remembered->has_lost_rows)
		forget_pairs_unless(rows, table, is_the_copy(rows->executable, table));
	rows->remembered->has_lost_rows = false;
}

void
remember_rows(const ExecutableRows *rows, RowStore *pairs)
{
	TupleTableSlot *row;

	rowstore_rewind(pairs);
	while ((row = rowstore_next(pairs)) != NULL)
	{
		rowstore_add_slot(row, rows->remembered->rows);
		rowstore_add_slot(row, rows->remembered->added);
	}
}

/* The user's answer is cleared, since it was given for the rows as they then were. */
static void
renew_marks(const ExecutableRows *rows, Oid table)
{
	const Executable *executable = rows->executable;

	write_memory(rows,
				 psprintf("UPDATE %1$s AS pair SET (is_copy, " MARK_COLUMNS ") = (NULL, %2$s) "
						  "FROM %3$s AS target WHERE %4$s AND %5$s AND (pair.is_copy IS NOT NULL "
						  "OR pg_catalog.record_image_ne(ROW(%6$s), ROW(%2$s)))",
						  quote_relation(table), marks_of_row(executable, table),
						  quote_relation(executable->target), IS_OURS, names_target_row(executable),
						  MARKS_OF_PAIR));
}

static void
store_added_pairs(const ExecutableRows *rows, Oid table)
{
	const Executable *executable = rows->executable;
	const RowStore *added = rows->remembered->added;
	const List *columns = describe_columns(executable, executable->target_id);
	List *values = NIL;
	List *tests = NIL;
	ListCell *cell;
	uint64 stored;

	foreach (cell, columns)
	{
		values = lappend(values, psprintf("added.%s", ((WrittenColumn *) lfirst(cell))->quoted));
		tests = lappend(tests, column_equals("target", lfirst(cell), llast(values)));
	}
	stored = write_memory(
		rows, psprintf("INSERT INTO %s (target, source, source_id, target_id, " MARK_COLUMNS ") "
					   "SELECT $1, $2, added." REMEMBERED_ID ", %s, %s FROM %s AS added "
					   "JOIN %s AS target ON %s",
					   quote_relation(table), id_text(values, id_types(columns)),
					   marks_of_row(executable, table), added->name,
					   quote_relation(executable->target), join_strings(tests, " AND ")));

	/* Where no index forbids it, a new row may have got the id of another, and so its children. */
	if (stored > rowstore_count(added))
		ereport(
			ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
			errmsg("a new row of %s has the same (%s) as another row",
				   quote_relation(executable->target),
				   quote_columns(field_names(executable->target_id))),
			errhint("Leave the id to the target, by mapping it to NULL with hierroll.set_mapping, "
					"and move its sequence past the ids in use with setval."));
}

static void
save_pairs(void *argument)
{
	const ExecutableRows *rows = argument;
	Oid table = find_table(rows->executable->plan->pipeline->object);

	if (rows->remembered->has_old_pairs)
		renew_marks(rows, table);
	if (rowstore_count(rows->remembered->added) > 0)
		store_added_pairs(rows, table);
}

void
save_remembered(const PipelineRows *pipeline_rows)
{
	Oid table = find_table(pipeline_rows->plan->pipeline->object);
	List *saved = NIL;
	ListCell *cell;

	foreach (cell, pipeline_rows->plan->executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		if (!is_remembered(rows->executable))
			continue;
		if (!list_member_ptr(saved, rows->remembered))
			run_step(rows, save_pairs, rows);
		saved = lappend(saved, rows->remembered);
		if (is_delete(rows->executable))
			forget_pairs_unless(rows, table, "true");
	}

	/* The index costs far less once the first run's pairs are there. */
	if (saved != NIL && !column_leads_index(table, "target", BTREE_AM_OID))
		run_ddl("CREATE INDEX ON %s (target)", quote_relation(table));
}
