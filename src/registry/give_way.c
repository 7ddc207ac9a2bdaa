/* Finds free names for the columns that give way to a user's, and moves them aside. */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "commands/comment.h"
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "registry/created_column.h"
#include "registry/give_way.h"

#define MAX_IDENTIFIER_LENGTH (NAMEDATALEN - 1)

/* So many long names may begin alike that underscores would run out. */
#define MAX_UNDERSCORES 16

char *
with_underscores(const char *name, int count)
{
	StringInfoData result;

	if (count > MAX_UNDERSCORES)
		return makeObjectName(name, NULL, psprintf("%d", count));
	initStringInfo(&result);
	appendBinaryStringInfo(&result, name,
						   pg_mbcliplen(name, strlen(name), MAX_IDENTIFIER_LENGTH - count));
	for (int i = 0; i < count; i++)
		appendStringInfoChar(&result, '_');
	return result.data;
}

OwnedColumn *
giving_way(OwnedColumn *column)
{
	column->stands_for = column->name;
	return column;
}

int
position_standing_for(const List *columns, const char *name)
{
	ListCell *cell;

	foreach (cell, columns)
	{
		const OwnedColumn *column = lfirst(cell);

		if (column->stands_for != NULL && strcmp(column->stands_for, name) == 0)
			return foreach_current_index(cell);
	}
	return -1;
}

static const char *
given_way_name(const List *recorded, const OwnedColumn *column)
{
	int position = position_standing_for(recorded, column->stands_for);

	return position >= 0 ? ((OwnedColumn *) list_nth(recorded, position))->name : NULL;
}

List *
given_way_columns(const StoredObject *object, Oid relid, const List *columns)
{
	List *recorded = columns ? created_columns(object, relid) : NIL;
	List *given = NIL;
	ListCell *cell;

	foreach (cell, columns)
	{
		OwnedColumn *column = lfirst(cell);
		const char *name = given_way_name(recorded, column);

		if (name == NULL)
			continue;
		column->name = name;
		given = lappend(given, column);
	}
	return given;
}

/* A relation that was restored without its record still has our comment on the column. */
static const char *
present_name(Oid relid, const List *recorded, const List *present, const OwnedColumn *column)
{
	const char *name = given_way_name(recorded, column);
	ListCell *cell;

	if (name != NULL)
		return column_named(present, name) ? name : NULL;
	foreach (cell, present)
	{
		const char *comment;

		name = ((OwnedColumn *) lfirst(cell))->name;
		comment = GetComment(relid, RelationRelationId, get_attnum(relid, name));
		if (comment != NULL && strcmp(comment, column->comment) == 0)
			return name;
	}
	return NULL;
}

bool
has_given_way_columns(const StoredObject *object, Oid relid, const List *columns)
{
	List *present = present_columns(relid);
	List *recorded = created_columns(object, relid);
	ListCell *cell;

	foreach (cell, columns)
	{
		const char *name = present_name(relid, recorded, present, lfirst(cell));

		if (name == NULL || !column_fits(lfirst(cell), column_named(present, name)))
			return false;
	}
	return true;
}

void
columns_give_way(const StoredObject *object, Oid relid, const List *columns)
{
	List *present = OidIsValid(relid) ? present_columns(relid) : NIL;
	List *recorded = OidIsValid(relid) ? created_columns(object, relid) : NIL;
	List *named = NIL;
	ListCell *cell;

	foreach (cell, columns)
		if (((OwnedColumn *) lfirst(cell))->stands_for == NULL)
			named = lappend(named, lfirst(cell));
	foreach (cell, columns)
	{
		OwnedColumn *column = lfirst(cell);
		const char *old;

		if (column->stands_for == NULL)
			continue;
		old = present_name(relid, recorded, present, column);
		column->name = old;
		if (old == NULL || column_named(named, old) != NULL)
		{
			int count = column->stands_for[0] == '\0' ? 1 : 0;

			do
				column->name = with_underscores(column->stands_for, count++);
			while (column_named(named, column->name) || column_named(present, column->name));
			if (old != NULL)
				run_ddl("ALTER TABLE %s RENAME %s TO %s", quote_relation(relid),
						quote_identifier(old), quote_identifier(column->name));
		}
		if (old != NULL && (column->name != old || given_way_name(recorded, column) == NULL))
		{
			recorded = lappend(list_delete_ptr(recorded, column_named(recorded, old)), column);
			created_columns_record(object, relid, recorded);
		}
		named = lappend(named, column);
	}
}
