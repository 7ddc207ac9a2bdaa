#include "postgres.h"

#include "utils/builtins.h"

#include "pg/advice.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "stored/ddl/define_table.h"

char *
column_type(const TableColumn *column)
{
	return psprintf("%s%s", quote_type(column->type, -1), collate_clause(column));
}

void
comment_on_column(const char *relation, const TableColumn *column)
{
	if (column->comment != NULL)
		run_ddl("COMMENT ON COLUMN %s.%s IS %s", relation, quote_identifier(column->name),
				quote_literal_cstr(column->comment));
}

char *
table_name(const TableDefinition *table)
{
	return quote_qualified_identifier(table->schema, table->name);
}

static void
add_key(const TableDefinition *table)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, table->key)
		names = lappend(names, (char *) quote_identifier(((TableColumn *) lfirst(cell))->name));

	/* NULL is a group, so a table with groups can have no primary key to be replicated by. */
	run_ddl(table->grouped
				? "ALTER TABLE %s ALTER node_id SET NOT NULL, ALTER measure_type SET NOT NULL, "
				  "ADD UNIQUE NULLS NOT DISTINCT (%s), REPLICA IDENTITY FULL"
				: "ALTER TABLE %s ADD PRIMARY KEY (%s)",
			table_name(table), join_strings(names, ", "));
}

/* Not the unique constraints that a user added. */
static void
drop_key(const TableDefinition *table, Oid relid)
{
	List *rows = catalog_query(
		"SELECT quote_ident(conname) FROM pg_constraint "
		"WHERE conrelid = $1::oid AND starts_with(pg_get_constraintdef(oid), $2)",
		psprintf("%u", relid),
		table->grouped ? "UNIQUE NULLS NOT DISTINCT (node_id, measure_type," : "PRIMARY KEY");
	ListCell *cell;

	foreach (cell, rows)
		run_ddl("ALTER TABLE %s DROP CONSTRAINT %s", table_name(table),
				((char **) lfirst(cell))[0]);
}

static void
create_table(const StoredHierarchy *stored, const TableDefinition *table)
{
	List *items = NIL;
	ListCell *cell;

	foreach (cell, table->columns)
	{
		const TableColumn *column = lfirst(cell);

		items =
			lappend(items, psprintf("%s %s", quote_identifier(column->name), column_type(column)));
	}
	run_ddl("CREATE TABLE %s (%s)", table_name(table), join_strings(items, ", "));
	created_relation_add(stored->object, table->schema, table->name);
	add_key(table);
	run_ddl("COMMENT ON TABLE %s IS %s", table_name(table), quote_literal_cstr(table->comment));
	foreach (cell, table->columns)
		comment_on_column(table_name(table), lfirst(cell));
}

static bool
key_changes(const TableDefinition *table, const List *old)
{
	ListCell *cell;

	foreach (cell, table->key)
		if (!columns_alike(lfirst(cell), column_named(old, ((TableColumn *) lfirst(cell))->name)))
			return true;
	return table->grouped && list_length(old) != list_length(table->columns);
}

/* Columns that a user added are left alone. So are the rows, unless the key changes. */
static void
alter_table(const StoredHierarchy *stored, const TableDefinition *table, Oid relid)
{
	const char *name = table_name(table);
	List *old = created_columns(stored, relid);
	bool new_key = key_changes(table, old);
	ListCell *cell;
	Advice advice;

	advice_begin(&advice, ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST,
				 "Drop those objects first, and create them again afterwards.");
	if (new_key)
	{
		drop_key(table, relid);
		run_ddl("TRUNCATE ONLY %s", name);
	}
	foreach (cell, old)
	{
		const TableColumn *column = lfirst(cell);

		if (column_named(table->columns, column->name) == NULL)
			run_ddl("ALTER TABLE %s DROP COLUMN %s", name, quote_identifier(column->name));
	}
	foreach (cell, table->columns)
	{
		const TableColumn *column = lfirst(cell);
		const TableColumn *before = column_named(old, column->name);

		if (before == NULL)
		{
			run_ddl("ALTER TABLE %s ADD COLUMN %s %s", name, quote_identifier(column->name),
					column_type(column));
			comment_on_column(name, column);
		}
		else if (!columns_alike(before, column))
			run_ddl("ALTER TABLE %s ALTER COLUMN %s TYPE %s USING NULL", name,
					quote_identifier(column->name), column_type(column));
	}
	if (new_key)
		add_key(table);
	advice_end(&advice);
}

void
table_define(const StoredHierarchy *stored, const TableDefinition *table)
{
	Oid relid = created_relation_find(stored->object, table->schema, table->name);
	ListCell *cell;

	if (OidIsValid(relid))
		alter_table(stored, table, relid);
	else
		create_table(stored, table);

	catalog_query("DELETE FROM hierroll.created_column "
				  "WHERE object_id = $1::int AND schema_name = $2 AND relation_name = $3",
				  stored->object->id_text, table->schema, table->name);
	foreach (cell, table->columns)
		catalog_query("INSERT INTO hierroll.created_column VALUES ($1::int, $2, $3, $4::int, $5)",
					  stored->object->id_text, table->schema, table->name,
					  psprintf("%d", foreach_current_index(cell)),
					  ((TableColumn *) lfirst(cell))->name);
}
