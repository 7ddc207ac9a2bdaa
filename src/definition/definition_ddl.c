/* hierroll.definition_ddl: the statements that add the tables and columns that are missing. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "definition/bind/needs.h"
#include "definition/definition_argument.h"
#include "pg/call.h"
#include "pg/compat.h"
#include "pg/strings.h"

typedef struct NewColumn
{
	const char *name;
	ValueType type; /* VALUE_UNKNOWN while all its uses are text */
	bool has_conflict;
	bool is_written_id;
} NewColumn;

/* A table that is missing, or that lacks columns. */
typedef struct ShortTable
{
	const RangeVar *name;
	Oid relid;
	bool is_copy;  /* of the dataset of its name */
	List *columns; /* of NewColumn */
} ShortTable;

static bool
is_dataset_name(const Definition *definition, const RangeVar *name)
{
	ListCell *cell;

	foreach (cell, definition->graph->writes)
	{
		const Step *step = lfirst(cell);

		if (step->kind == STEP_DATASET && step->dataset.name != NULL &&
			equal(dataset_table_name(&definition->targets, step), name))
			return true;
	}
	return false;
}

/* A dataset is often named after its object, whose table therefore gets the name in lower case. */
static const RangeVar *
table_name_for(const Definition *definition, const Need *need)
{
	const FoundTable *table = &need->table;
	const char *mapped;
	RangeVar *name;

	if (OidIsValid(table->relid))
		return makeRangeVar(get_namespace_name(get_rel_namespace(table->relid)),
							get_rel_name(table->relid), -1);
	mapped = mapped_name(table->search, table->object);
	name = mapped ? makeRangeVarFromNameList(parse_qualified_name(mapped))
				  : makeRangeVar(NULL, pstrdup(short_name(table->object)), -1);
	if (name->schemaname == NULL && table->search->schemas == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_SCHEMA),
				errmsg("no schema for the table of \"%s\"", table->object),
				errhint("Import the definition again with a \"%s\".", table->search->argument));
	if (name->schemaname == NULL)
		name->schemaname = linitial(table->search->schemas);
	if (mapped != NULL || need->is_dataset || strlen(table->object) >= NAMEDATALEN - 1)
		return name;
	name->relname = asc_tolower(name->relname, strlen(name->relname));
	if (is_dataset_name(definition, name) ||
		(need->copied_dataset != NULL && strcmp(need->copied_dataset, name->relname) == 0))
		name->relname = psprintf("%s_", name->relname);
	return name;
}

/* Names that would find the same new table or column share it. */
static ShortTable *
short_table(List **tables, const RangeVar *name, Oid relid, bool is_copy)
{
	ShortTable *table;
	ListCell *cell;

	foreach (cell, *tables)
	{
		table = lfirst(cell);
		if (table->relid == relid && table->is_copy == is_copy &&
			strcmp(table->name->schemaname, name->schemaname) == 0 &&
			names_are_alike(table->name->relname, name->relname))
			return table;
	}
	table = palloc(sizeof(ShortTable));
	*table = (ShortTable){name, relid, is_copy};
	*tables = lappend(*tables, table);
	return table;
}

static NewColumn *
new_column(ShortTable *table, const char *name)
{
	NewColumn *column;
	ListCell *cell;

	foreach (cell, table->columns)
		if (strcmp(((NewColumn *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	column = palloc0(sizeof(NewColumn));
	column->name = name;
	table->columns = lappend(table->columns, column);
	return column;
}

/* Any column can be read as text, and only a text column as both a number and a date. */
static void
add_use(NewColumn *column, const Need *need)
{
	column->is_written_id |= strcmp(need->role, "write") == 0 && strcmp(need->field, "Id") == 0;
	if (need->type == VALUE_UNKNOWN || need->type == VALUE_TEXT || need->type == column->type)
		return;
	if (column->type == VALUE_UNKNOWN)
		column->type = need->type;
	else if (value_is_date(column->type) && value_is_date(need->type))
		column->type = VALUE_DATETIME;
	else
		column->has_conflict = true;
}

/* Salesforce gives each new record an Id. */
static char *
column_sql(const NewColumn *column)
{
	ValueType type = column->has_conflict ? VALUE_UNKNOWN : column->type;

	return psprintf("%s %s%s", quote_identifier(column->name), format_type_be(value_type_oid(type)),
					column->is_written_id && type == VALUE_UNKNOWN ? " DEFAULT gen_random_uuid()"
																   : "");
}

static List *
add_statements(List *statements, const ShortTable *table)
{
	const char *name = quote_qualified_identifier(table->name->schemaname, table->name->relname);
	char relkind = get_rel_relkind(table->relid);
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, table->columns)
		columns = lappend(columns, column_sql(lfirst(cell)));
	if (!OidIsValid(table->relid))
		return lappend(statements, psprintf("CREATE TABLE %s (%s);", name,
											columns ? join_strings(columns, ", ") : "\"Id\" text"));
	if (relkind == RELKIND_VIEW || relkind == RELKIND_MATVIEW)
	{
		ereport(WARNING, errmsg("view %s lacks %s", name, join_strings(columns, ", ")),
				errhint("Add them to its query."));
		return statements;
	}
	foreach (cell, columns)
		statements = lappend(
			statements, psprintf("ALTER TABLE %s ADD COLUMN %s;", name, (char *) lfirst(cell)));
	return statements;
}

static List *
add_schema(List *statements, const char *schema)
{
	char *statement = psprintf("CREATE SCHEMA %s;", quote_identifier(schema));

	if (OidIsValid(get_namespace_oid(schema, true)) || find_string(statements, statement) >= 0)
		return statements;
	return lappend(statements, statement);
}

static Datum
definition_ddl(PG_FUNCTION_ARGS)
{
	const Definition *definition = definition_argument(fcinfo);
	List *needs = definition_needs(definition);
	List *statements = NIL;
	QueryInputs inputs = {0};
	List *tables = NIL;
	ListCell *cell;

	foreach (cell, needs)
	{
		const Need *need = lfirst(cell);
		ShortTable *table;

		CHECK_FOR_INTERRUPTS();
		if (!need_is_missing(need))
			continue;
		table = short_table(&tables, table_name_for(definition, need), need->table.relid,
							need->copied_dataset != NULL);
		if (need->field != NULL)
			add_use(new_column(table, column_name_for(need->table, need->field)), need);
	}
	foreach (cell, definition->graph->writes)
	{
		const Step *step = lfirst(cell);

		if (step->kind == STEP_DATASET && step->dataset.name != NULL)
			statements =
				add_schema(statements, dataset_table_name(&definition->targets, step)->schemaname);
	}
	foreach (cell, tables)
	{
		const ShortTable *table = lfirst(cell);

		statements = add_statements(add_schema(statements, table->name->schemaname), table);
	}
	query_add_param(&inputs, TEXTARRAYOID, strings_to_array(statements), false);
	return_query(fcinfo, "SELECT pg_catalog.unnest($1)", &inputs, NULL);
	return (Datum) 0;
}

SQL_FUNCTION(hierroll_definition_ddl);
Datum
hierroll_definition_ddl(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, definition_ddl);
}
