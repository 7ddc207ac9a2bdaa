/* Chooses what tells rows apart on each side, for an executable without a matching field. */
#include "postgres.h"

#include "pg/quote.h"
#include "pipeline/plan/field.h"
#include "pipeline/plan/row_ids.h"

/* Returns the primary key, or else a unique key that cannot be NULL, or NIL. */
static List *
table_id(Oid table)
{
	List *unique_keys = read_unique_keys(table);
	List *columns = primary_key_columns(unique_keys);
	ListCell *cell;

	foreach (cell, unique_keys)
	{
		const UniqueKey *key = lfirst(cell);

		if (columns == NIL && !key->is_partial && are_required(table, key->columns))
			columns = key->columns;
	}
	return columns;
}

/* In a table without any constraint, the columns that children name must tell rows apart. */
static List *
named_by_children(const Executable *parent)
{
	ListCell *cell;
	ListCell *inner;

	foreach (cell, parent->plan->executables)
		foreach (inner, ((Executable *) lfirst(cell))->references)
			if (((Reference *) lfirst(inner))->key->parent == parent->target)
				return ((Reference *) lfirst(inner))->key->parent_columns;
	return NIL;
}

static List *
source_id(const Executable *executable, const List *target_columns)
{
	const List *columns = table_id(executable->source);
	List *values = NIL;
	ListCell *cell;

	if (executable->request->source_key != NULL)
		return key_parts(executable->scope, "source_key", executable->request->source_key);
	if (columns == NIL)
		columns = target_columns;
	foreach (cell, columns)
		values = lappend(values, source_column(executable, lfirst(cell)));
	if (list_member_ptr(values, NULL))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("nothing tells the rows of source %s apart", quote_relation(executable->source)),
			errdetail("It has no primary key, and lacks the target's (%s).",
					  quote_columns(columns)),
			errhint("Add the object with a source_key."));
	return values;
}

void
choose_row_ids(Executable *executable)
{
	List *columns;

	if (executable->key != NIL)
		return;
	columns = table_id(executable->target);
	if (columns == NIL)
		columns = named_by_children(executable);
	if (columns == NIL && (!inserts_rows(executable) || executable->request->source_key != NULL))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("%s needs a matching field, since %s has no primary key",
					   inserts_rows(executable)
						   ? "source_key"
						   : psprintf("action %s", action_name(executable->request->action)),
					   quote_relation(executable->target)),
				errhint("Add the object with a matching_field, or give the table a primary key."));
	if (columns == NIL)
		return;
	executable->target_id = fields_named(executable, columns);
	executable->source_id = source_id(executable, columns);
}
