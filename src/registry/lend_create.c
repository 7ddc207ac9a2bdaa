/* Grants an object's owner CREATE on its schemas, and revokes it again. */
#include "postgres.h"

#include "catalog/pg_authid_d.h"
#include "catalog/pg_namespace_d.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/compat.h"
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

static bool
may_create(const StoredObject *object, Oid schema)
{
	return schema_aclcheck(schema, object->owner, ACL_CREATE) == ACLCHECK_OK;
}

List *
create_right_lend(const StoredObject *object)
{
	List *rows = catalog_query("SELECT DISTINCT n.oid FROM hierroll.created_relation "
							   "JOIN pg_namespace n ON nspname = schema_name "
							   "WHERE object_id = $1::int ORDER BY 1",
							   object->id_text);
	List *schemas = NIL;
	ListCell *cell;

	foreach (cell, rows)
	{
		Oid schema = atooid(((char **) lfirst(cell))[0]);

		if (may_create(object, schema))
			continue;

		/* GRANT takes no lock, and fails if another transaction has changed the schema's row. */
		LockDatabaseObject(NamespaceRelationId, schema, 0, ShareUpdateExclusiveLock);
		if (!may_create(object, schema))
			schemas = lappend(schemas, pstrdup(quote_identifier(get_namespace_name(schema))));
	}
	set_create_right(object, schemas, true);
	return schemas;
}

void
create_right_take_back(const StoredObject *object, const List *schemas)
{
	set_create_right(object, schemas, false);
}
