/*
 * Drops policies and foreign keys, and makes them again. ALTER TABLE refuses to change a column
 * that a policy uses, and cannot change both ends of a foreign key at once.
 */
#include "postgres.h"

#include "pg/attempt.h"
#include "pg/query.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/owned_table.h"
#include "stored/ddl/set_aside.h"

/* The columns of DEPENDENTS. */
enum
{
	DEPENDENT_NAME,
	DEPENDENT_DROP,
	DEPENDENT_CREATE,
	DEPENDENT_COMMENT
};

/* A table that forces its policies on the owner would hide its rows while it has none. */
#define DEPENDENTS                                                                                 \
	"SELECT pg_describe_object(classid, objid, 0), drop, make, "                                   \
	"'COMMENT ON ' || name || ' IS ' || quote_literal(obj_description(objid, classid::name)) "     \
	"FROM pg_class c, CAST(c.oid AS regclass) t, LATERAL ("                                        \
	"SELECT p.tableoid::regclass, p.oid, name, 'DROP ' || name, "                                  \
	"concat_ws(' ', 'CREATE', name, 'AS', permissive, 'FOR', cmd, "                                \
	"'TO', (SELECT string_agg(quote_ident(r), ', ') FROM unnest(roles) r), "                       \
	"'USING (' || qual || ')', 'WITH CHECK (' || with_check || ')') "                              \
	"FROM pg_policy p, format('POLICY %I ON %s', polname, t) name, pg_policies "                   \
	"WHERE polrelid = t AND (tablename, policyname) = (relname, polname) "                         \
	"AND schemaname = (SELECT nspname FROM pg_namespace WHERE oid = relnamespace) "                \
	"UNION ALL SELECT tableoid, oid, format('CONSTRAINT %I ON %s', conname, t), "                  \
	"format('ALTER TABLE %s DROP CONSTRAINT %I', t, conname), "                                    \
	"format('ALTER TABLE %s ADD CONSTRAINT %I %s', t, conname, pg_get_constraintdef(oid)) "        \
	"FROM pg_constraint WHERE conrelid = t AND confrelid = ANY ($1::oid[]) "                       \
	"UNION ALL SELECT c.tableoid, t, NULL, "                                                       \
	"format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', t), "                                    \
	"format('ALTER TABLE %s FORCE ROW LEVEL SECURITY', t) WHERE relforcerowsecurity"               \
	") d (classid, objid, name, drop, make) WHERE c.oid = ANY ($1::oid[]) ORDER BY 1"

static void
run_statement(void *sql)
{
	query_write(sql, NULL, NULL, NULL);
}

List *
dependents_set_aside(const StoredObject *object, const List *tables)
{
	List *relids = NIL;
	bool changes_type = false;
	List *dependents;
	ListCell *cell;

	foreach (cell, tables)
	{
		const OwnedTable *table = lfirst(cell);
		Oid relid = created_relation_find(object, table->schema, table->name);

		if (!OidIsValid(relid))
			continue;
		relids = lappend(relids, psprintf("%u", relid));
		changes_type |= owned_table_changes_type(table, relid);
	}
	if (!changes_type)
		return NIL;
	dependents = catalog_query(DEPENDENTS, strings_to_array_literal(relids));
	foreach (cell, dependents)
		run_statement(((char **) lfirst(cell))[DEPENDENT_DROP]);
	return dependents;
}

void
dependents_restore(const List *dependents)
{
	ListCell *cell;

	foreach (cell, dependents)
	{
		char **dependent = lfirst(cell);
		const ErrorData *error = attempt(run_statement, dependent[DEPENDENT_CREATE]);

		if (error != NULL)
			ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
					errmsg("%s does not fit the new types", dependent[DEPENDENT_NAME]),
					errdetail("The cause is: %s.", error->message),
					errhint("Write it anew afterwards, in the same transaction. First run: %s",
							dependent[DEPENDENT_DROP]));
		if (dependent[DEPENDENT_COMMENT] != NULL)
			run_statement(dependent[DEPENDENT_COMMENT]);
	}
}
