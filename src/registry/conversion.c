/* Tries a conversion on a table's rows, and looks for what users have hung on them. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "pg/attempt.h"
#include "pg/guc.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/conversion.h"
#include "registry/created_column.h"

/* The DDL that follows acts on all rows, so this must see those that a snapshot or policy hides. */
static bool
has_row(Oid relid, const char *clauses)
{
	GucScope settings = guc_scope_begin();
	uint64 rows;

	guc_set("row_security", "off");
	LockRelationOid(relid, AccessExclusiveLock);
	CommandCounterIncrement();
	PushActiveSnapshot(GetLatestSnapshot());
	rows = query_count(psprintf("SELECT FROM ONLY %s %s LIMIT 1", quote_relation(relid), clauses),
					   NULL);
	PopActiveSnapshot();
	guc_scope_end(settings);
	return rows > 0;
}

char *
converted_value(const char *value, Oid type, Oid new_type)
{
	if (!can_coerce_type(1, &type, &new_type, COERCION_EXPLICIT))
		value = quote_cast(value, TEXTOID, -1, InvalidOid);
	return quote_cast(value, new_type, -1, InvalidOid);
}

typedef struct Trial
{
	Oid relid;
	const OwnedColumn *old;
	const OwnedColumn *new;
	char *conversion;
} Trial;

/*
 * A value that comes back unchanged has not been rounded to another. Text need not come back, since
 * '007' is just a way to write 7.
 */
static void
try_conversion(void *argument)
{
	Trial *trial = argument;
	Oid type = trial->old->type;
	const char *name = quote_identifier(trial->old->name);
	char *conversion = converted_value(name, type, trial->new->type);
	const char *is_kept =
		TypeCategory(type_is_array(type) ? get_element_type(type) : type) == TYPCATEGORY_STRING
			? psprintf("%s IS DISTINCT FROM NULL", conversion)
			: quote_equality(name, converted_value(conversion, trial->new->type, type), type);

	if (!has_row(trial->relid,
				 psprintf("WHERE %s IS DISTINCT FROM NULL AND (%s) IS NOT TRUE", name, is_kept)))
		trial->conversion = conversion;
}

char *
column_conversion(Oid relid, const OwnedColumn *old, const OwnedColumn *new)
{
	Trial trial = {relid, old, new};

	attempt(try_conversion, &trial);
	return trial.conversion;
}

bool
rows_stay_distinct(Oid relid, const List *key)
{
	return !has_row(relid,
					psprintf("GROUP BY %s HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1",
							 join_strings(key, ", ")));
}

/* Returns the RelationColumns that users added and gave a value, in the rows that pass `only`. */
static List *
filled_columns(const StoredObject *object, Oid relid, const char *only)
{
	List *ours = created_columns(object, relid);
	List *present = read_columns(relid);
	List *filled = NIL;
	ListCell *cell;

	foreach (cell, present)
	{
		RelationColumn *column = lfirst(cell);

		if (column_named(ours, column->name) == NULL && !column->is_generated &&
			has_row(relid, psprintf("WHERE %s IS DISTINCT FROM NULL AND %s",
									quote_identifier(column->name), only ? only : "true")))
			filled = lappend(filled, column);
	}
	return filled;
}

char *
users_values_condition(const StoredObject *object, Oid relid)
{
	List *filled = filled_columns(object, relid, NULL);
	List *tests = NIL;
	ListCell *cell;

	foreach (cell, filled)
		tests = lappend(tests, psprintf("%s IS DISTINCT FROM NULL",
										quote_identifier(((RelationColumn *) lfirst(cell))->name)));
	return tests ? join_strings(tests, " OR ") : NULL;
}

static char *
clearing_statement(Oid relid, const List *filled)
{
	List *assignments = NIL;
	ListCell *cell;

	foreach (cell, filled)
	{
		const RelationColumn *column = lfirst(cell);

		if (column->not_null)
			return psprintf("DELETE FROM %s", quote_relation(relid));
		assignments = lappend(assignments, psprintf("%s = NULL", quote_identifier(column->name)));
	}
	return psprintf("UPDATE %s SET %s", quote_relation(relid), join_strings(assignments, ", "));
}

char **
users_key_to(const StoredObject *object, Oid relid)
{
	List *keys = catalog_query(
		"SELECT conrelid::regclass, quote_ident(conname) FROM pg_constraint "
		"WHERE contype = 'f' AND confrelid = $2::oid AND conparentid = 0 AND conrelid NOT IN "
		"(SELECT relation::oid FROM hierroll.created_relation WHERE object_id = $1::int) "
		"ORDER BY conname",
		object->id_text, psprintf("%u", relid));

	return keys ? linitial(keys) : NULL;
}

void
check_no_users_values(const StoredObject *object, Oid relid, const char *only, const char *reason)
{
	List *filled = filled_columns(object, relid, only);

	if (filled != NIL)
		ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
				errmsg("cannot keep your values in column \"%s\" of table %s",
					   ((RelationColumn *) linitial(filled))->name, quote_relation(relid)),
				errdetail("%s", reason),
				errhint("Copy what you need to another table, and then run: %s%s",
						clearing_statement(relid, filled),
						only ? psprintf(" WHERE %s", only) : ""));
}

void
check_rows_can_go(const StoredObject *object, Oid relid, const char *reason)
{
	char **key = users_key_to(object, relid);

	if (key != NULL)
		ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
				errmsg("cannot keep the rows of table %s, to which table %s refers",
					   quote_relation(relid), key[0]),
				errdetail("%s", reason),
				errhint("Drop the foreign key. First run: ALTER TABLE %s DROP CONSTRAINT %s",
						key[0], key[1]));
	check_no_users_values(object, relid, NULL, reason);
}
