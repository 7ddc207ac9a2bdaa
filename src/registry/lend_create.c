/* Grants an object's owner CREATE on its schemas, and revokes it again. */
#include "postgres.h"

#include "catalog/pg_authid_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "pg/ddl.h"
#include "pg/role.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/lend_create.h"

static void
set_create_right(const StoredObject *object, const List *schemas, bool lend)
{
	SavedRole saved;

	if (schemas == NIL)
		return;
	saved = role_switch(BOOTSTRAP_SUPERUSERID);
	guc_set("search_path", "pg_catalog, pg_temp");
	run_ddl("%s CREATE ON SCHEMA %s %s %s", lend ? "GRANT" : "REVOKE", join_strings(schemas, ", "),
			lend ? "TO" : "FROM", quote_identifier(GetUserNameFromId(object->owner, false)));
	role_restore(saved);
}

List *
create_right_lend(const StoredObject *object)
{
	List *rows =
		catalog_query("SELECT DISTINCT quote_ident(nspname) FROM hierroll.created_relation "
					  "JOIN pg_namespace n ON nspname = schema_name WHERE object_id = $1::int "
					  "AND NOT has_schema_privilege($2::oid, n.oid, 'CREATE')",
					  object->id_text, psprintf("%u", object->owner));
	List *schemas = NIL;
	ListCell *cell;

	foreach (cell, rows)
		schemas = lappend(schemas, ((char **) lfirst(cell))[0]);
	set_create_right(object, schemas, true);
	return schemas;
}

void
create_right_take_back(const StoredObject *object, const List *schemas)
{
	set_create_right(object, schemas, false);
}
