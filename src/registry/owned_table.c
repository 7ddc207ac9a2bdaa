/* The DDL of every table that a stored object owns. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/advice.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/owned_table.h"

char *
owned_table_name(const OwnedTable *table)
{
	return quote_qualified_identifier(table->schema, table->name);
}

static char *
column_sql(const OwnedColumn *column)
{
	return psprintf("%s %s", quote_identifier(column->name), column_type(column));
}

char *
owned_table_sql(const OwnedTable *table)
{
	List *items = NIL;
	ListCell *cell;

	foreach (cell, table->columns)
		items = lappend(items, column_sql(lfirst(cell)));
	return psprintf("%s (%s)", owned_table_name(table), join_strings(items, ", "));
}

static void
add_key(const OwnedTable *table)
{
	const char *name = owned_table_name(table);
	List *parts = owned_column_names(table->key);
	List *changes = NIL;

	switch (table->key_kind)
	{
		case OWNED_KEY_NONE:
			return;
		case OWNED_KEY_PRIMARY:
			run_ddl("ALTER TABLE %s ADD PRIMARY KEY (%s)", name, quote_columns(parts));
			return;
		case OWNED_KEY_NULLABLE:
			for (int i = 0; i < table->required_parts; i++)
				changes = lappend(changes, psprintf("ALTER %s SET NOT NULL",
													quote_identifier(list_nth(parts, i))));
			changes = lappend(changes,
							  psprintf("ADD UNIQUE NULLS NOT DISTINCT (%s)", quote_columns(parts)));
			break;
		case OWNED_KEY_INDEX:
			run_ddl("CREATE INDEX ON %s (%s)", name, quote_columns(parts));
			break;
	}

	/* A published table that has no primary key would refuse updates and deletes. */
	run_ddl("ALTER TABLE %s %s", name,
			join_strings(lappend(changes, "REPLICA IDENTITY FULL"), ", "));
}

/* Returns rows with a constraint's name. The unique constraints that a user added are left out. */
static List *
key_constraints(const OwnedTable *table, Oid relid)
{
	List *required = NIL;

	if (table->key_kind == OWNED_KEY_PRIMARY)
		return catalog_query(
			"SELECT conname FROM pg_constraint WHERE conrelid = $1::oid AND contype = 'p'",
			psprintf("%u", relid));

	Assert(table->key_kind == OWNED_KEY_NULLABLE);
	for (int i = 0; i < table->required_parts; i++)
		required = lappend(
			required,
			psprintf("%d", get_attnum(relid, ((OwnedColumn *) list_nth(table->key, i))->name)));
	return catalog_query(
		"SELECT c.conname FROM pg_constraint c JOIN pg_index i ON i.indexrelid = c.conindid "
		"WHERE c.conrelid = $1::oid AND c.contype = 'u' AND i.indnullsnotdistinct "
		"AND c.conkey[1:$2::int] = $3::int2[] AND cardinality(c.conkey) > $2::int",
		psprintf("%u", relid), psprintf("%d", table->required_parts),
		psprintf("{%s}", join_strings(required, ",")));
}

static void
drop_key(const OwnedTable *table, Oid relid)
{
	List *rows = key_constraints(table, relid);
	ListCell *cell;

	foreach (cell, rows)
		run_ddl("ALTER TABLE %s DROP CONSTRAINT %s", owned_table_name(table),
				quote_identifier(((char **) lfirst(cell))[0]));
}

static Oid
create_table(const StoredObject *object, const OwnedTable *table)
{
	const char *name = owned_table_name(table);
	Oid relid = created_relation_make(object, table->schema, table->name,
									  psprintf("CREATE TABLE %s", owned_table_sql(table)));
	ListCell *cell;

	add_key(table);
	if (table->comment != NULL)
		run_ddl("COMMENT ON TABLE %s IS %s", name, quote_literal_cstr(table->comment));
	foreach (cell, table->columns)
		comment_on_column(name, lfirst(cell));
	return relid;
}

List *
owned_table_recorded_columns(const StoredObject *object, Oid relid, int first)
{
	List *rows =
		catalog_query("SELECT column_name FROM hierroll.created_column "
					  "WHERE object_id = $1::int AND schema_name = $2 AND relation_name = $3 "
					  "AND position >= $4::int ORDER BY position",
					  object->id_text, get_namespace_name(get_rel_namespace(relid)),
					  get_rel_name(relid), psprintf("%d", first));
	List *names = NIL;
	ListCell *cell;

	foreach (cell, rows)
		names = lappend(names, ((char **) lfirst(cell))[0]);
	return names;
}

static void
record_columns(const StoredObject *object, const OwnedTable *table)
{
	ListCell *cell;

	catalog_query("DELETE FROM hierroll.created_column "
				  "WHERE object_id = $1::int AND schema_name = $2 AND relation_name = $3",
				  object->id_text, table->schema, table->name);
	foreach (cell, table->columns)
		catalog_query("INSERT INTO hierroll.created_column "
					  "(object_id, schema_name, relation_name, position, column_name) "
					  "VALUES ($1::int, $2, $3, $4::int, $5)",
					  object->id_text, table->schema, table->name,
					  psprintf("%d", foreach_current_index(cell)),
					  ((OwnedColumn *) lfirst(cell))->name);
}

/* We give no column a default, so one that has one is the user's. */
static List *
columns_without_default(Oid relid)
{
	List *columns = read_columns(relid);
	List *names = NIL;
	ListCell *cell;

	foreach (cell, columns)
	{
		const RelationColumn *column = lfirst(cell);

		if (!column->has_default && !column->identity)
			names = lappend(names, pstrdup(column->name));
	}
	return names;
}

/* Returns those of the table's present columns that we may alter or drop. */
static List *
managed_columns(const StoredObject *object, const OwnedTable *table, Oid relid)
{
	List *present = present_columns(relid);
	List *names = table->drops_users_columns ? list_concat(columns_without_default(relid),
														   owned_column_names(table->columns))
											 : owned_table_recorded_columns(object, relid, 0);
	List *managed = NIL;
	ListCell *cell;

	foreach (cell, present)
		if (find_string(names, ((OwnedColumn *) lfirst(cell))->name) >= 0)
			managed = lappend(managed, lfirst(cell));
	return managed;
}

static bool
key_changes(const OwnedTable *table, const List *old)
{
	ListCell *cell;

	foreach (cell, table->key)
		if (!column_fits(lfirst(cell), column_named(old, ((OwnedColumn *) lfirst(cell))->name)))
			return true;

	/* A nullable key may also have lost one of its later parts. */
	return table->key_kind == OWNED_KEY_NULLABLE && list_length(old) != list_length(table->columns);
}

/* The changes go into one statement, so that the table is rewritten once at most. */
static void
alter_columns(const OwnedTable *table, const List *old)
{
	List *changes = NIL;
	List *added = NIL;
	ListCell *cell;

	foreach (cell, old)
	{
		const OwnedColumn *column = lfirst(cell);

		if (column_named(table->columns, column->name) == NULL)
			changes = lappend(changes, psprintf("DROP COLUMN %s", quote_identifier(column->name)));
	}
	foreach (cell, table->columns)
	{
		OwnedColumn *column = lfirst(cell);
		const OwnedColumn *before = column_named(old, column->name);

		if (before == NULL)
		{
			changes = lappend(changes, psprintf("ADD COLUMN %s", column_sql(column)));
			added = lappend(added, column);
		}
		else if (!column_fits(column, before))
			changes =
				lappend(changes, psprintf("ALTER COLUMN %s TYPE %s USING NULL",
										  quote_identifier(column->name), column_type(column)));
	}
	if (changes != NIL)
		run_ddl("ALTER TABLE %s %s", owned_table_name(table), join_strings(changes, ", "));
	foreach (cell, added)
		comment_on_column(owned_table_name(table), lfirst(cell));
}

static void
adapt_table(const StoredObject *object, const OwnedTable *table, Oid relid)
{
	List *old = managed_columns(object, table, relid);
	bool new_key = key_changes(table, old);
	Advice advice;

	Assert(table->key_kind != OWNED_KEY_INDEX);
	advice_begin(&advice, ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST,
				 "Drop those objects first, and create them again afterwards.");
	if (new_key)
	{
		drop_key(table, relid);
		run_ddl("TRUNCATE ONLY %s", owned_table_name(table));
	}
	alter_columns(table, old);
	if (new_key)
		add_key(table);
	advice_end(&advice);
}

Oid
owned_table_define(const StoredObject *object, const OwnedTable *table)
{
	Oid relid = created_relation_find(object, table->schema, table->name);

	Assert((table->key == NIL) == (table->key_kind == OWNED_KEY_NONE));
	Assert(table->required_parts <= list_length(table->key));
	if (OidIsValid(relid))
		adapt_table(object, table, relid);
	else
		relid = create_table(object, table);
	if (!table->drops_users_columns)
		record_columns(object, table);
	return relid;
}
