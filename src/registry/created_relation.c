/* Keeps the record of the relations that we made, and finds and drops them by it. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/advice.h"
#include "pg/compat.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/recognise.h"

static Oid
lock_relation_named(const char *schema, const char *name)
{
	return RangeVarGetRelid(makeRangeVar(pstrdup(schema), pstrdup(name), -1), AccessShareLock,
							true);
}

/* That of $4, or NULL for a table. The text is as the catalog's fixed search_path gives it. */
#define VIEW_HASH "hashtextextended(pg_get_viewdef($4::oid), 0)"

/* `is_made` says that we have just given it its definition. */
static void
record_relation(const StoredObject *object, const char *schema, const char *name, Oid relid,
				bool is_made)
{
	catalog_query(
		"INSERT INTO hierroll.created_relation AS r "
		"(object_id, schema_name, relation_name, relation, view_hash) "
		"VALUES ($1::int, $2, $3, $4::oid::hierroll.relation_id, "
		"CASE WHEN $5::bool THEN " VIEW_HASH " END) "
		"ON CONFLICT (object_id, schema_name, relation_name) DO UPDATE "
		"SET relation = excluded.relation, view_hash = COALESCE(excluded.view_hash, r.view_hash)",
		object->id_text, schema, name, psprintf("%u", relid), bool_text(is_made));
}

Oid
created_relation_make(const StoredObject *object, const char *schema, const char *name,
					  const char *statement)
{
	Oid relid;

	query_write(statement, NULL, NULL, NULL);
	relid = lock_relation_named(schema, name);
	record_relation(object, schema, name, relid, true);
	return relid;
}

static bool
is_recorded(const StoredObject *object, const char *schema, const char *name, Oid relid)
{
	return catalog_query("SELECT FROM hierroll.created_relation WHERE object_id = $1::int "
						 "AND schema_name = $2 AND relation_name = $3 AND relation::oid = $4::oid",
						 object->id_text, schema, name, psprintf("%u", relid)) != NIL;
}

/*
 * A relation is not for the taking if any object has it on record, or if the one that this object
 * made by that name is still somewhere. A hierarchy's marks do not name it, so it also leaves alone
 * the names that another hierarchy has on record.
 */
static bool
may_adopt(const StoredObject *object, const char *schema, const char *name, Oid relid)
{
	return relation_is_recognised(object, relid) &&
		   catalog_query(
			   "SELECT FROM hierroll.created_relation r WHERE relation::oid = $4::oid "
			   "OR (schema_name, relation_name) = ($2, $3) AND CASE object_id WHEN $1::int "
			   "THEN EXISTS (SELECT FROM pg_class c WHERE c.oid = r.relation::oid) "
			   "ELSE $5::bool AND NOT EXISTS (SELECT FROM hierroll.created_relation own "
			   "WHERE (own.object_id, own.schema_name, own.relation_name) = ($1::int, $2, $3)) END",
			   object->id_text, schema, name, psprintf("%u", relid),
			   bool_text(object->kind == KIND_HIERARCHY)) == NIL;
}

Oid
created_relation_adopt(const StoredObject *object, const char *schema, const char *name)
{
	Oid relid = get_relname_relid(name, get_namespace_oid(schema, true));

	if (!OidIsValid(relid) || is_recorded(object, schema, name, relid) ||
		!may_adopt(object, schema, name, relid))
		return InvalidOid;
	record_relation(object, schema, name, relid, false);
	return relid;
}

Oid
created_table_take_over(const StoredObject *object, const char *schema, const char *name)
{
	Oid relid = lock_relation_named(schema, name);

	if (!OidIsValid(relid) ||
		catalog_query(
			"SELECT FROM pg_class c WHERE c.oid = $1::oid AND relowner = $2::oid AND relkind = 'r' "
			"AND NOT EXISTS (SELECT FROM hierroll.created_relation WHERE relation::oid = c.oid)",
			psprintf("%u", relid), psprintf("%u", object->owner)) == NIL)
		return InvalidOid;
	record_relation(object, schema, name, relid, false);
	return relid;
}

void
created_relations_relink(const StoredObject *object)
{
	List *rows = catalog_query("SELECT schema_name, relation_name, relation::oid "
							   "FROM hierroll.created_relation WHERE object_id = $1::int",
							   object->id_text);
	ListCell *cell;

	foreach (cell, rows)
	{
		char **row = lfirst(cell);

		if (get_rel_name(atooid(row[2])) == NULL)
			created_relation_adopt(object, row[0], row[1]);
	}
}

bool
created_view_is_intact(const StoredObject *object, const char *schema, const char *name)
{
	Oid relid = created_relation_find(object, schema, name);

	return OidIsValid(relid) &&
		   catalog_query("SELECT FROM hierroll.created_relation WHERE object_id = $1::int "
						 "AND schema_name = $2 AND relation_name = $3 AND view_hash = " VIEW_HASH,
						 object->id_text, schema, name, psprintf("%u", relid)) != NIL;
}

/* A NULL name stands for all. */
static List *
recorded_relations(const StoredObject *object, const char *schema, const char *name)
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

/* A restore with --no-owner gives the relations to whoever runs it. */
static bool
differs_only_in_owner(const StoredObject *object, const char *schema, const char *name, Oid relid)
{
	char **row = linitial(
		catalog_query("SELECT relowner FROM pg_class WHERE oid = $1::oid", psprintf("%u", relid)));
	StoredObject theirs = *object;

	theirs.owner = atooid(row[0]);
	return OidIsValid(object->owner) && may_adopt(&theirs, schema, name, relid);
}

static const char *
hint_for_taken_name(const StoredObject *object, const char *schema, const char *name, Oid relid)
{
	/* A definition keeps its schema's name, so after a rename its namesake meets its relations. */
	List *rows = catalog_query(
		"SELECT format('%I.%I', o.schema_name, o.object_name) "
		"FROM hierroll.created_relation r JOIN hierroll.stored_object o ON o.id = r.object_id "
		"WHERE r.relation::oid = $1::oid AND (o.kind, o.object_name) = ($2, $3) "
		"AND NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = o.schema_name)",
		psprintf("%u", relid), kind_name(object->kind), object->object_name);

	if (differs_only_in_owner(object, schema, name, relid))
		return psprintf("If it was restored under another owner, run ALTER TABLE %s OWNER TO %s. "
						"Otherwise choose another name.",
						quote_relation(relid),
						quote_identifier(GetUserNameFromId(object->owner, false)));
	if (rows == NIL && object->kind == KIND_DEFINITION)
		return "Rename or drop that relation, or map the dataset to another name. To replace the rows "
			   "of a plain table of your own, import the definition again with adopt => true.";
	if (rows == NIL)
		return "Rename or drop that relation, or choose another name.";
	return psprintf(
		"Its schema has been renamed. Rename that back, or first CALL hierroll.drop_%s(%s), "
		"which leaves the tables.",
		kind_name(object->kind), quote_literal_cstr(((char **) linitial(rows))[0]));
}

Oid
created_relation_find(const StoredObject *object, const char *schema, const char *name)
{
	Oid relid = lock_relation_named(schema, name);

	if (OidIsValid(relid) && !is_recorded(object, schema, name, relid) &&
		!may_adopt(object, schema, name, relid))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("relation %s already exists", quote_relation(relid)),
				errdetail("The %s \"%s\" did not create it, and so will not use it.",
						  kind_name(object->kind), object->name),
				errhint("%s", hint_for_taken_name(object, schema, name, relid)));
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
created_table_lock_to_drop(const StoredObject *object, Oid relid)
{
	List *views = catalog_query(
		"SELECT DISTINCT ev_class FROM pg_depend JOIN pg_rewrite w ON (w.tableoid, w.oid) = (classid, objid) "
		"JOIN hierroll.created_relation ON (object_id, relation::oid) = ($1::int, ev_class) "
		"WHERE (refclassid, refobjid) = ('pg_class'::regclass, $2::oid) ORDER BY 1",
		object->id_text, psprintf("%u", relid));
	ListCell *cell;

	foreach (cell, views)
		LockRelationOid(atooid(((char **) lfirst(cell))[0]), AccessExclusiveLock);
	LockRelationOid(relid, AccessExclusiveLock);
}

/* The tables go in one statement, so that a user's foreign key between them is no obstacle. */
static void
drop_relations(const List *relids)
{
	List *tables = NIL;
	ListCell *cell;

	foreach (cell, relids)
	{
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_VIEW)
			run_ddl("DROP VIEW %s", quote_relation(lfirst_oid(cell)));
		else
			tables = lappend(tables, quote_relation(lfirst_oid(cell)));
	}
	if (tables != NIL)
		run_ddl("DROP TABLE %s", join_strings(tables, ", "));
}

void
created_relation_drop(const StoredObject *object, const char *schema, const char *name)
{
	List *relids;
	Advice advice;

	if (name != NULL)
		created_relation_adopt(object, schema, name);
	relids = recorded_relations(object, schema, name);

	advice_begin(&advice, ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST, "Drop those objects first.");
	drop_relations(relids);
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

List *
created_relations_list(const StoredObject *object)
{
	return recorded_relations(object, NULL, NULL);
}

Oid
created_relation_on_record(const StoredObject *object, const char *schema, const char *name)
{
	List *relids = recorded_relations(object, schema, name);

	return relids ? linitial_oid(relids) : InvalidOid;
}

bool
created_relations_owned(const StoredObject *object)
{
	List *relids = created_relations_list(object);
	ListCell *cell;

	foreach (cell, relids)
		if (!owns_relation(lfirst_oid(cell), GetUserId()))
			return false;
	return relids != NIL;
}

void
created_relations_set_owner(const StoredObject *object, const char *role)
{
	List *relids = created_relations_list(object);
	ListCell *cell;

	foreach (cell, relids)
		run_ddl("ALTER TABLE %s OWNER TO %s", quote_relation(lfirst_oid(cell)),
				quote_identifier(role));
}
