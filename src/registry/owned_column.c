/* Describes, compares and prints the columns of the relations that stored objects make. */
#include "postgres.h"

#include "catalog/pg_collation_d.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "registry/owned_column.h"

OwnedColumn *
owned_column(const char *name, Oid type, Oid collation, const char *comment)
{
	OwnedColumn *column = palloc(sizeof(OwnedColumn));

	type = getBaseType(type);
	if (!type_is_collatable(type))
		collation = InvalidOid;
	else if (!OidIsValid(collation))
		collation = DEFAULT_COLLATION_OID;
	*column = (OwnedColumn){name, type, collation, comment};
	return column;
}

List *
present_columns(Oid relid)
{
	List *present = read_columns(relid);
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, present)
	{
		const RelationColumn *column = lfirst(cell);

		columns =
			lappend(columns, owned_column(column->name, column->type, column->collation, NULL));
	}
	return columns;
}

OwnedColumn *
column_named(const List *columns, const char *name)
{
	ListCell *cell;

	foreach (cell, columns)
		if (strcmp(((OwnedColumn *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

List *
owned_column_names(const List *columns)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, columns)
		names = lappend(names, pstrdup(((OwnedColumn *) lfirst(cell))->name));
	return names;
}

List *
owned_columns_sql(const char *prefix, const List *columns)
{
	List *items = NIL;
	ListCell *cell;

	foreach (cell, columns)
		items = lappend(items, psprintf("%s%s", prefix,
										quote_identifier(((OwnedColumn *) lfirst(cell))->name)));
	return items;
}

bool
column_fits(const OwnedColumn *wanted, const OwnedColumn *present)
{
	return wanted != NULL && present != NULL && wanted->type == present->type &&
		   (!OidIsValid(wanted->collation) || wanted->collation == present->collation);
}

const char *
collate_clause(const OwnedColumn *column)
{
	if (column->collation == DEFAULT_COLLATION_OID &&
		get_typcollation(column->type) == DEFAULT_COLLATION_OID)
		return "";
	return quote_collate_clause(column->collation);
}

char *
column_type(const OwnedColumn *column)
{
	return psprintf("%s%s", quote_type(column->type, -1), collate_clause(column));
}

void
comment_on_column(const char *relation, const OwnedColumn *column)
{
	if (column->comment != NULL)
		run_ddl("COMMENT ON COLUMN %s.%s IS %s", relation, quote_identifier(column->name),
				quote_literal_cstr(column->comment));
}
