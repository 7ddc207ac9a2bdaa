/* Reads and writes hierroll.created_column. */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_column.h"
#include "registry/created_relation.h"

void
created_columns_record(const StoredObject *object, Oid relid, const List *columns)
{
	List *stand_for = NIL;
	bool some_give_way = false;
	ListCell *cell;

	created_relation_set_columns(object, relid, owned_column_names(columns));
	foreach (cell, columns)
	{
		const OwnedColumn *column = lfirst(cell);

		stand_for = lappend(stand_for, unconstify(char *, column->stands_for));
		some_give_way |= column->stands_for != NULL;
	}
	if (some_give_way)
		catalog_query("UPDATE hierroll.created_column SET stands_for = names[position + 1] "
					  "FROM (SELECT $4::text[] OFFSET 0) given (names) "
					  "WHERE object_id = $1::int AND schema_name = $2 AND relation_name = $3",
					  object->id_text, get_namespace_name(get_rel_namespace(relid)),
					  get_rel_name(relid), strings_to_array_literal(stand_for));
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
