/* Finds users' tables by their stored names, and keeps the record of the relations that we made. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/advice.h"
#include "pg/compat.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"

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

static Oid
lock_relation_named(const char *schema, const char *name)
{
	return RangeVarGetRelid(makeRangeVar(pstrdup(schema), pstrdup(name), -1), AccessShareLock,
							true);
}

Oid
created_relation_make(const StoredObject *object, const char *schema, const char *name,
					  const char *statement)
{
	Oid relid;

	query_write(statement, NULL, NULL, NULL);
	relid = lock_relation_named(schema, name);
	catalog_query("INSERT INTO hierroll.created_relation "
				  "(object_id, schema_name, relation_name, relation) "
				  "VALUES ($1::int, $2, $3, $4::oid::hierroll.relation_id) "
				  "ON CONFLICT (object_id, schema_name, relation_name) "
				  "DO UPDATE SET relation = excluded.relation",
				  object->id_text, schema, name, psprintf("%u", relid));
	return relid;
}

/* The OIDs of those that are still there, views first. A NULL name stands for all. */
static List *
created_relations(const StoredObject *object, const char *schema, const char *name)
{
	List *rows = catalog_query(
		"SELECT c.oid FROM hierroll.created_relation r JOIN pg_class c ON c.oid = r.relation::oid "
		"JOIN pg_namespace n ON n.oid = c.relnamespace "
		"WHERE r.object_id = $1::int AND ($3 IS NULL OR (r.schema_name, r.relation_name) = ($2, $3)) "
		"AND (n.nspname, c.relname) = (r.schema_name, r.relation_name) "
		"ORDER BY c.relkind <> 'v', c.relname",
		object->id_text, schema, name);
	List *relids = NIL;
	ListCell *cell;

	foreach (cell, rows)
		relids = lappend_oid(relids, atooid(((char **) lfirst(cell))[0]));
	return relids;
}

Oid
created_relation_find(const StoredObject *object, const char *schema, const char *name)
{
	Oid relid = lock_relation_named(schema, name);

	if (OidIsValid(relid) &&
		catalog_query("SELECT FROM hierroll.created_relation WHERE object_id = $1::int "
					  "AND schema_name = $2 AND relation_name = $3 AND relation::oid = $4::oid",
					  object->id_text, schema, name, psprintf("%u", relid)) == NIL)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("relation %s already exists", quote_relation(relid)),
				errdetail("The %s \"%s\" did not create it, and so will not use it.",
						  kind_name(object->kind), object->name),
				errhint("Rename or drop that relation, or choose another name."));
	return relid;
}

/* Renaming a table is how a user keeps its rows. */
static void
notice_renamed_relations(const StoredObject *object, const char *schema, const char *name)
{
	List *rows = catalog_query(
		"SELECT relation::oid FROM hierroll.created_relation WHERE object_id = $1::int "
		"AND ($3 IS NULL OR (schema_name, relation_name) = ($2, $3)) ORDER BY relation_name",
		object->id_text, schema, name);
	ListCell *cell;

	foreach (cell, rows)
	{
		Oid relid = atooid(((char **) lfirst(cell))[0]);

		if (get_rel_name(relid) != NULL)
			ereport(NOTICE,
					errmsg("leaving %s, which has been renamed or moved", quote_relation(relid)));
	}
}

void
created_relation_drop(const StoredObject *object, const char *schema, const char *name)
{
	List *relids = created_relations(object, schema, name);
	ListCell *cell;
	Advice advice;

	advice_begin(&advice, ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST, "Drop those objects first.");
	foreach (cell, relids)
		run_ddl("DROP %s %s", get_rel_relkind(lfirst_oid(cell)) == RELKIND_VIEW ? "VIEW" : "TABLE",
				quote_relation(lfirst_oid(cell)));
	advice_end(&advice);
	notice_renamed_relations(object, schema, name);
	catalog_query("DELETE FROM hierroll.created_relation WHERE object_id = $1::int "
				  "AND ($3 IS NULL OR (schema_name, relation_name) = ($2, $3))",
				  object->id_text, schema, name);
}

void
created_relations_drop(const StoredObject *object)
{
	created_relation_drop(object, NULL, NULL);
}

bool
created_relations_owned(const StoredObject *object)
{
	List *relids = created_relations(object, NULL, NULL);
	ListCell *cell;

	foreach (cell, relids)
		if (!owns_relation(lfirst_oid(cell), GetUserId()))
			return false;
	return relids != NIL;
}

void
created_relations_set_owner(const StoredObject *object, const char *role)
{
	List *relids = created_relations(object, NULL, NULL);
	ListCell *cell;

	foreach (cell, relids)
		run_ddl("ALTER TABLE %s OWNER TO %s", quote_relation(lfirst_oid(cell)),
				quote_identifier(role));
}
