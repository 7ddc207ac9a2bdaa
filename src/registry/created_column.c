/* Reads and writes hierroll.created_column. */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_column.h"
#include "registry/created_relation.h"

static void
record_columns(const StoredObject *object, Oid relid, const List *names, const List *stand_for)
{
	const char *schema = get_namespace_name(get_rel_namespace(relid));

	catalog_query("DELETE FROM hierroll.created_column "
				  "WHERE object_id = $1::int AND schema_name = $2 AND relation_name = $3",
				  object->id_text, schema, get_rel_name(relid));
	catalog_query(
		"INSERT INTO hierroll.created_column "
		"(object_id, schema_name, relation_name, position, column_name, stands_for) "
		"SELECT $1::int, $2, $3, number - 1, name, stands_for "
		"FROM unnest($4::text[], $5::text[]) WITH ORDINALITY c (name, stands_for, number)",
		object->id_text, schema, get_rel_name(relid), strings_to_array_literal(names),
		strings_to_array_literal(stand_for));
}

void
created_columns_record(const StoredObject *object, Oid relid, const List *columns)
{
	List *stand_for = NIL;
	ListCell *cell;

	foreach (cell, columns)
		stand_for =
			lappend(stand_for, unconstify(char *, ((OwnedColumn *) lfirst(cell))->stands_for));
	record_columns(object, relid, owned_column_names(columns), stand_for);
}

void
created_columns_record_names(const StoredObject *object, Oid relid, const List *names)
{
	record_columns(object, relid, names, NIL);
}

List *
created_columns(const StoredObject *object, Oid relid)
{
	List *rows = catalog_query(
		"SELECT column_name, stands_for FROM hierroll.created_column "
		"WHERE object_id = $1::int AND schema_name = $2 AND relation_name = $3 ORDER BY position",
		object->id_text, get_namespace_name(get_rel_namespace(relid)), get_rel_name(relid));
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, rows)
	{
		char **row = lfirst(cell);
		OwnedColumn *column = palloc(sizeof(OwnedColumn));

		*column = (OwnedColumn){.name = row[0], .stands_for = row[1]};
		columns = lappend(columns, column);
	}
	return columns;
}

List *
created_column_names(const StoredObject *object, Oid relid, int first)
{
	List *columns = created_columns(object, relid);
	List *names = NIL;
	ListCell *cell;

	for_each_from (cell, columns, first)
	{
		const OwnedColumn *column = lfirst(cell);

		if (column->stands_for == NULL)
			names = lappend(names, pstrdup(column->name));
	}
	return names;
}

bool
created_table_is_intact(const StoredObject *object, const char *schema, const char *name,
						const List *columns)
{
	Oid relid = created_relation_find(object, schema, name);
	List *present = OidIsValid(relid) ? present_columns(relid) : NIL;
	ListCell *cell;

	foreach (cell, columns)
		if (!column_fits(lfirst(cell), column_named(present, ((OwnedColumn *) lfirst(cell))->name)))
			return false;
	return catalog_query("SELECT FROM hierroll.created_column "
						 "WHERE object_id = $1::int AND schema_name = $2 AND relation_name = $3 "
						 "HAVING array_agg(column_name ORDER BY position) = $4::text[]",
						 object->id_text, schema, name,
						 strings_to_array_literal(owned_column_names(columns))) != NIL;
}
