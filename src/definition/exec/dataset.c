/* Creates a dataset's table, or adapts it to the step's fields, and replaces its rows. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/comment.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "definition/exec/dataset.h"
#include "pg/compat.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/created_relation.h"

/* Lines of a column's comment. Later runs read them back, so they may never change. */
#define SYSTEM_LINE "system field"
#define CALENDAR_LINE "fiscal month offset %d, year named by its start %d, first day of week %d"

static char *
column_comment(DatasetField field)
{
	const Calendar *calendar = &field.calendar;
	List *lines = NIL;

	if (strlen(field.name) >= NAMEDATALEN)
		lines = lappend(lines, unconstify(char *, field.name));
	if (field.is_system)
		lines = lappend(lines, SYSTEM_LINE);
	if (calendar->fiscal_month_offset != 0 || calendar->first_day_of_week != 0)
		lines = lappend(lines, psprintf(CALENDAR_LINE, calendar->fiscal_month_offset,
										calendar->named_by_start, calendar->first_day_of_week));
	return join_strings(lines, "\n");
}

DatasetField
dataset_field(Oid relid, AttrNumber number)
{
	const char *comment = GetComment(relid, RelationRelationId, number);
	List *lines = value_split(comment ? comment : "", '\n');
	const char *column = get_attname(relid, number, false);
	DatasetField field = {column};
	ListCell *cell;

	foreach (cell, lines)
	{
		const char *line = lfirst(cell);
		int offset, by_start, first_day;

		if (strcmp(short_name(line), column) == 0)
			field.name = line;
		if (strcmp(line, SYSTEM_LINE) == 0)
			field.is_system = true;
		if (sscanf(line, CALENDAR_LINE, &offset, &by_start, &first_day) == 3)
			field.calendar = (Calendar){offset % 12, by_start != 0, first_day % 7};
	}
	return field;
}

static char *
quote_name(const RangeVar *name)
{
	return quote_qualified_identifier(name->schemaname, name->relname);
}

static void
execute(const char *sql)
{
	query_write(sql, NULL, NULL, NULL);
}

static char *
column_definition(const Column *column)
{
	return psprintf("%s %s", column->quoted, quote_type(column->value.storage, -1));
}

static char *
create_statement(const RangeVar *name, const Select *rows, const char *condition)
{
	List *definitions = NIL;
	ListCell *cell;

	foreach (cell, rows->columns)
		definitions = lappend(definitions, column_definition(lfirst(cell)));
	return psprintf("CREATE TABLE %s%s (%s)", condition, quote_name(name),
					join_strings(definitions, ", "));
}

static char *
insert_statement(const RangeVar *name, const Select *rows)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, rows->columns)
		names = lappend(names, unconstify(char *, ((Column *) lfirst(cell))->quoted));
	return psprintf("INSERT INTO %s (%s)\nSELECT * FROM %s", quote_name(name),
					join_strings(names, ", "), quote_identifier(rows->name));
}

char *
dataset_sql(const RangeVar *name, const Select *rows)
{
	return psprintf("%s;\n%sDELETE FROM %s;\n%s;\n", create_statement(name, rows, "IF NOT EXISTS "),
					rows->step->dataset.security
						? psprintf("ALTER TABLE %s ENABLE ROW LEVEL SECURITY;\n", quote_name(name))
						: "",
					quote_name(name), insert_statement(name, rows));
}

/* After the definition or its sources have changed. Grants, policies and other columns stay. */
static void
adapt_columns(Oid relid, const Select *rows)
{
	List *existing = table_columns(relid);
	List *names = NIL;
	List *changes = NIL;
	Bitmapset *kept = NULL;
	ListCell *cell;

	foreach (cell, existing)
		names = lappend(names, unconstify(char *, ((FoundColumn *) lfirst(cell))->name));
	foreach (cell, rows->columns)
	{
		const Column *column = lfirst(cell);
		int position = find_string(names, short_name(column->name));

		if (position < 0)
			changes = lappend(changes, psprintf("ADD COLUMN %s", column_definition(column)));
		else if (((FoundColumn *) list_nth(existing, position))->type != column->value.storage)
			changes =
				lappend(changes, psprintf("ALTER COLUMN %s TYPE %s USING NULL", column->quoted,
										  quote_type(column->value.storage, -1)));
		kept = position < 0 ? kept : bms_add_member(kept, position);
	}
	foreach (cell, existing)
	{
		const FoundColumn *column = lfirst(cell);

		/* We give no column a default, so one that has one is the user's. */
		if (!bms_is_member(foreach_current_index(cell), kept) && !column->fills_itself)
			changes = lappend(changes, psprintf("DROP COLUMN %s", quote_identifier(column->name)));
	}
	if (changes != NIL)
		execute(psprintf("ALTER TABLE %s %s", quote_relation(relid), join_strings(changes, ", ")));
}

static void
comment_on_columns(Oid relid, const Select *rows)
{
	ListCell *cell;

	foreach (cell, rows->columns)
	{
		const Column *column = lfirst(cell);
		DatasetField stored = dataset_field(relid, get_attnum(relid, short_name(column->name)));
		const char *comment = column_comment(
			(DatasetField){column->name, column->value.is_system, column->value.calendar});

		/* A user's own comment stays unless we have something new to say. */
		if (strcmp(comment, column_comment(stored)) != 0)
			execute(psprintf("COMMENT ON COLUMN %s.%s IS %s", quote_relation(relid), column->quoted,
							 quote_literal_cstr(comment)));
	}
}

/* We cannot evaluate Salesforce's rule, so no one but the owner reads until there is a policy. */
static void
secure(Oid relid, const char *security)
{
	const char *comment = GetComment(relid, RelationRelationId, 0);

	if (check_enable_rls(relid, InvalidOid, true) == RLS_NONE)
	{
		execute(psprintf("ALTER TABLE %s ENABLE ROW LEVEL SECURITY", quote_relation(relid)));
		ereport(NOTICE, errmsg("only its owner can read dataset %s", quote_relation(relid)),
				errdetail("In Salesforce its rows are restricted by: %s", security),
				errhint("Create a row-level security policy that does the same."));
	}
	if (comment == NULL || strstr(comment, security) == NULL)
		execute(psprintf("COMMENT ON TABLE %s IS %s", quote_relation(relid),
						 quote_literal_cstr(security)));
}

uint64
dataset_fill(const StoredObject *definition, const RangeVar *name, Select *rows)
{
	Oid relid = created_relation_find(definition, name->schemaname, name->relname);
	QueryInputs inputs = {0};
	uint64 count;

	if (!OidIsValid(relid))
	{
		execute(create_statement(name, rows, ""));
		created_relation_add(definition, name->schemaname, name->relname);
		relid = RangeVarGetRelid(name, NoLock, false);
	}
	else
	{
		if (check_enable_rls(relid, InvalidOid, true) == RLS_ENABLED)
			ereport(
				ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("row-level security would keep old rows in dataset %s", quote_name(name)),
				errhint("Let the definition's owner own the table, with NO FORCE ROW LEVEL "
						"SECURITY."));

		/* TRUNCATE would block readers, and show older snapshots an empty table. */
		execute(psprintf("DELETE FROM %s", quote_name(name)));
		adapt_columns(relid, rows);
	}
	comment_on_columns(relid, rows);
	if (rows->step->dataset.security != NULL)
		secure(relid, rows->step->dataset.security);

	query_add_rows(&inputs, rows->name, rows->row_type, rows->rows);
	count = query_write(insert_statement(name, rows), &inputs, NULL, NULL);
	select_free_rows(rows);
	return count;
}
