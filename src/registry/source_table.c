/* Names a user's table for the catalog, and finds it again by that name. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "utils/lsyscache.h"

#include "pg/compat.h"
#include "pg/quote.h"
#include "registry/source_table.h"

char *
source_table_name(Oid relid)
{
	char *name;

	if (!OidIsValid(relid))
		return NULL;
	name = quote_relation(relid);
	if (get_rel_persistence(relid) == RELPERSISTENCE_TEMP)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot store a reference to temporary table \"%s\"", get_rel_name(relid)),
				errhint("Use a table that outlasts the session."));
	return name;
}

Oid
source_table_find(const StoredObject *object, const char *name, const char *repoint)
{
	Oid relid;

	if (name == NULL)
		return InvalidOid;
	relid = RangeVarGetRelid(makeRangeVarFromNameList(parse_qualified_name(name)), AccessShareLock,
							 true);
	if (!OidIsValid(relid))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("table %s of %s \"%s\" does not exist", name, kind_name(object->kind),
					   object->name),
				errdetail("It has been dropped or renamed."),
				errhint("Restore the table, or %s.", repoint));
	return relid;
}
