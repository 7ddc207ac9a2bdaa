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
#include "registry/conversion.h"
#include "registry/created_column.h"
#include "registry/created_relation.h"
#include "registry/give_way.h"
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
	const char *options =
		table->fillfactor > 0 ? psprintf(" WITH (fillfactor = %d)", table->fillfactor) : "";
	Oid relid =
		created_relation_make(object, table->schema, table->name,
							  psprintf("CREATE TABLE %s%s", owned_table_sql(table), options));
	ListCell *cell;

	add_key(table);
	if (table->comment != NULL)
		run_ddl("COMMENT ON TABLE %s IS %s", name, quote_literal_cstr(table->comment));
	foreach (cell, table->columns)
		comment_on_column(name, lfirst(cell));
	return relid;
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
											 : owned_column_names(created_columns(object, relid));
	List *managed = NIL;
	ListCell *cell;

	foreach (cell, present)
		if (find_string(names, ((OwnedColumn *) lfirst(cell))->name) >= 0)
			managed = lappend(managed, lfirst(cell));
	return managed;
}

static bool
changes_type(const OwnedColumn *column, const List *old)
{
	const OwnedColumn *before = column_named(old, column->name);

	return before != NULL && !column_fits(column, before);
}

bool
owned_table_changes_type(const OwnedTable *table, Oid relid)
{
	List *present = present_columns(relid);
	ListCell *cell;

	foreach (cell, table->columns)
		if (changes_type(lfirst(cell), present))
			return true;
	return false;
}

/* How a table's present columns become those that it is to have. */
typedef struct Adaptation
{
	const OwnedTable *table;
	Oid relid;
	List *old;		   /* the present columns that we may alter or drop */
	List *conversions; /* for each new column that changes type, SQL for it if there is a way */
} Adaptation;

static const char *
conversion_of(const Adaptation *adaptation, const OwnedColumn *column)
{
	return list_nth(adaptation->conversions,
					find_string(owned_column_names(adaptation->table->columns), column->name));
}

static bool
key_has_other_parts(const OwnedTable *table, const List *old)
{
	List *names = owned_column_names(old);

	/* A nullable key may also have lost one of its later parts. */
	return !strings_include(names, owned_column_names(table->key)) ||
		   (table->key_kind == OWNED_KEY_NULLABLE &&
			!strings_include(owned_column_names(table->columns), names));
}

/* Returns a sentence that says why, or NULL if each row has a key of its own in the new form. */
static const char *
why_rows_are_lost(const Adaptation *adaptation)
{
	const OwnedTable *table = adaptation->table;
	bool may_merge = key_has_other_parts(table, adaptation->old);
	List *key = NIL;
	ListCell *cell;

	foreach (cell, table->key)
	{
		const OwnedColumn *part = lfirst(cell);
		const char *value = quote_identifier(part->name);

		if (column_named(adaptation->old, part->name) == NULL)
			return psprintf("Its rows have no value for the new column \"%s\" of its key.",
							part->name);
		if (changes_type(part, adaptation->old))
		{
			value = conversion_of(adaptation, part);
			if (value == NULL)
				return psprintf("Not every value of column \"%s\" stays the same as type %s.",
								part->name, format_type_be(part->type));
			may_merge = true;
		}
		key = lappend(key, psprintf("%s%s", value, collate_clause(part)));
	}
	if (may_merge && !rows_stay_distinct(adaptation->relid, key))
		return "Some of its rows would come to have the same key.";
	return NULL;
}

/* The changes go into one statement, so that the table is rewritten once at most. */
static void
alter_columns(const Adaptation *adaptation)
{
	const OwnedTable *table = adaptation->table;
	List *changes = NIL;
	List *added = NIL;
	ListCell *cell;

	foreach (cell, adaptation->old)
	{
		const OwnedColumn *column = lfirst(cell);

		if (column_named(table->columns, column->name) == NULL)
			changes = lappend(changes, psprintf("DROP COLUMN %s", quote_identifier(column->name)));
	}
	foreach (cell, table->columns)
	{
		OwnedColumn *column = lfirst(cell);
		const char *conversion = list_nth(adaptation->conversions, foreach_current_index(cell));

		if (column_named(adaptation->old, column->name) == NULL)
		{
			changes = lappend(changes, psprintf("ADD COLUMN %s", column_sql(column)));
			added = lappend(added, column);
		}
		else if (changes_type(column, adaptation->old))
			changes = lappend(changes, psprintf("ALTER COLUMN %s TYPE %s USING %s",
												quote_identifier(column->name), column_type(column),
												conversion ? conversion : "NULL"));
	}
	if (changes != NIL)
		run_ddl("ALTER TABLE %s %s", owned_table_name(table), join_strings(changes, ", "));
	foreach (cell, added)
		comment_on_column(owned_table_name(table), lfirst(cell));
}

/* A view, a foreign key and a constraint's expression each resist a change in their own way. */
static void
change_table(const Adaptation *adaptation, bool is_emptied)
{
	static const int obstacles[] = {ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST,
									ERRCODE_FEATURE_NOT_SUPPORTED, ERRCODE_DATATYPE_MISMATCH,
									ERRCODE_UNDEFINED_FUNCTION};
	const OwnedTable *table = adaptation->table;
	bool new_key = key_has_other_parts(table, adaptation->old);
	Advice advice[lengthof(obstacles)];

	for (int i = 0; i < lengthof(obstacles); i++)
		advice_begin(&advice[i], obstacles[i],
					 "Drop those objects first, and create them again afterwards.");
	if (new_key)
		drop_key(table, adaptation->relid);
	if (is_emptied)
		run_ddl("TRUNCATE ONLY %s", owned_table_name(table));
	alter_columns(adaptation);
	if (new_key)
		add_key(table);
	advice_end(&advice[0]);
}

static void
set_fillfactor(const OwnedTable *table, Oid relid)
{
	if (catalog_query("SELECT FROM pg_class, pg_options_to_table(reloptions) "
					  "WHERE oid = $1::oid AND option_name = 'fillfactor'",
					  psprintf("%u", relid)) == NIL)
		run_ddl("ALTER TABLE %s SET (fillfactor = %d)", owned_table_name(table), table->fillfactor);
}

static void
adapt_table(const StoredObject *object, const OwnedTable *table, Oid relid)
{
	Adaptation adaptation = {table, relid, managed_columns(object, table, relid)};
	const char *loss;
	ListCell *cell;

	Assert(table->key_kind != OWNED_KEY_INDEX);
	foreach (cell, table->columns)
	{
		const OwnedColumn *column = lfirst(cell);
		char *conversion = NULL;

		if (changes_type(column, adaptation.old))
			conversion =
				column_conversion(relid, column_named(adaptation.old, column->name), column);
		adaptation.conversions = lappend(adaptation.conversions, conversion);
	}
	loss = why_rows_are_lost(&adaptation);
	if (loss != NULL)
		check_rows_can_go(object, relid, loss);
	change_table(&adaptation, loss != NULL);
	if (table->fillfactor > 0)
		set_fillfactor(table, relid);
}

Oid
owned_table_define(const StoredObject *object, const OwnedTable *table)
{
	Oid relid = created_relation_find(object, table->schema, table->name);

	Assert((table->key == NIL) == (table->key_kind == OWNED_KEY_NONE));
	Assert(table->required_parts <= list_length(table->key));
	columns_give_way(object, relid, table->columns);
	if (OidIsValid(relid))
		adapt_table(object, table, relid);
	else
		relid = create_table(object, table);
	if (!table->drops_users_columns)
		created_columns_record(object, relid, table->columns);
	return relid;
}
