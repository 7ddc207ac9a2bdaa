/* Creates or replaces a view, and drops it only where its columns leave no other way. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_column.h"
#include "registry/created_relation.h"
#include "stored/ddl/define_view.h"

GucScope
view_settings_begin(void)
{
	GucScope settings = guc_scope_begin();

	guc_set("search_path", "pg_catalog, pg_temp");
	guc_set("standard_conforming_strings", "on");
	return settings;
}

char *
select_list(const List *values, const List *columns)
{
	List *items = NIL;
	ListCell *value;
	ListCell *column;

	forboth (value, values, column, columns)
		items = lappend(items, psprintf("%s AS %s", (char *) lfirst(value),
										quote_identifier(((OwnedColumn *) lfirst(column))->name)));
	return join_strings(items, ", ");
}

static char *
null_column(const OwnedColumn *column)
{
	return psprintf("NULL::%s AS %s", column_type(column), quote_identifier(column->name));
}

/* CREATE OR REPLACE VIEW resets the options that it is not given, security_invoker among them. */
static const char *
options_clause(Oid relid)
{
	List *rows = catalog_query(
		"SELECT ' WITH (' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')' "
		"FROM pg_class, pg_options_to_table(reloptions) WHERE oid = $1::oid HAVING count(*) > 0",
		psprintf("%u", relid));

	return rows ? ((char **) linitial(rows))[0] : "";
}

void
view_detach(const StoredObject *object, const char *schema, const char *name)
{
	Oid relid = created_relation_find(object, schema, name);
	List *columns = OidIsValid(relid) ? present_columns(relid) : NIL;
	List *items = NIL;
	ListCell *cell;

	foreach (cell, columns)
		items = lappend(items, null_column(lfirst(cell)));
	if (OidIsValid(relid))
		run_ddl("CREATE OR REPLACE VIEW %s%s AS SELECT %s", quote_relation(relid),
				options_clause(relid), join_strings(items, ", "));
}

/* Names something of a user's that depends on the view or, given a column, on that column. */
static const char *
dependent_object(Oid relid, const char *column)
{
	List *rows = catalog_query(
		"SELECT pg_describe_object(classid, objid, objsubid) FROM pg_depend "
		"WHERE refclassid = 'pg_class'::regclass AND refobjid = $1::oid AND deptype = 'n' "
		"AND $2::int IN (0, refobjsubid) AND (classid, objid) NOT IN "
		"(SELECT tableoid, oid FROM pg_rewrite WHERE ev_class = $1::oid) ORDER BY 1",
		psprintf("%u", relid), psprintf("%d", column ? get_attnum(relid, column) : 0));

	return rows ? ((char **) linitial(rows))[0] : NULL;
}

bool
view_has_dependents(Oid relid)
{
	return dependent_object(relid, NULL) != NULL;
}

/* Returns rows of: privilege with its column, grantee, grant option, column. */
static List *
privileges(Oid relid)
{
	return catalog_query(
		"SELECT p.privilege_type || COALESCE(' (' || quote_ident(a.attname) || ')', ''), "
		"CASE p.grantee WHEN 0 THEN 'PUBLIC' ELSE p.grantee::regrole::text END, p.is_grantable, a.attname "
		"FROM (SELECT NULL::name AS attname, COALESCE(relacl, acldefault('r', relowner)) AS acl "
		"FROM pg_class WHERE oid = $1::oid "
		"UNION ALL SELECT attname, attacl FROM pg_attribute WHERE attrelid = $1::oid) a, aclexplode(a.acl) p",
		psprintf("%u", relid));
}

static bool
same_privileges(const List *one, const List *other)
{
	if (list_length(one) != list_length(other))
		return false;
	for (int i = 0; i < list_length(one); i++)
		for (int field = 0; field < 3; field++)
			if (strcmp(((char **) list_nth(one, i))[field],
					   ((char **) list_nth(other, i))[field]) != 0)
				return false;
	return true;
}

static void
restore_privileges(const StoredObject *object, const ViewDefinition *view, const List *old)
{
	Oid relid = created_relation_find(object, view->schema, view->name);
	List *defaults = privileges(relid);
	ListCell *cell;

	if (same_privileges(defaults, old))
		return;
	foreach (cell, defaults)
		run_ddl("REVOKE %s ON %s FROM %s", ((char **) lfirst(cell))[0], quote_relation(relid),
				((char **) lfirst(cell))[1]);
	foreach (cell, old)
	{
		char **row = lfirst(cell);

		if (row[3] == NULL || column_named(view->columns, row[3]) != NULL)
			run_ddl("GRANT %s ON %s TO %s%s", row[0], quote_relation(relid), row[1],
					text_bool(row[2]) ? " WITH GRANT OPTION" : "");
	}
}

static bool
has_all_columns(const ViewDefinition *view, const List *columns)
{
	ListCell *cell;

	foreach (cell, columns)
	{
		const OwnedColumn *column = lfirst(cell);

		if (!column_fits(column, column_named(view->columns, column->name)))
			return false;
	}
	return true;
}

/* A view that is replaced must keep its columns, in order. One that has gone stays, as NULL. */
static char *
kept_column(Oid relid, const ViewDefinition *view, const OwnedColumn *old)
{
	const OwnedColumn *new = column_named(view->columns, old->name);
	const char *dependent;

	if (column_fits(old, new))
		return psprintf("v.%s", quote_identifier(old->name));
	dependent = dependent_object(relid, new ? NULL : old->name);
	if (dependent != NULL)
		ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
				errmsg("cannot change column \"%s\" of view %s", old->name, quote_relation(relid)),
				errdetail("It is needed by %s.", dependent),
				errhint("Drop that first, and create it again afterwards."));
	return null_column(old);
}

void
view_define(const StoredObject *object, const ViewDefinition *view)
{
	const char *name = quote_qualified_identifier(view->schema, view->name);
	Oid relid = created_relation_find(object, view->schema, view->name);
	bool copies_model = !OidIsValid(relid) && OidIsValid(view->model);
	Oid original = copies_model ? view->model : relid;
	const char *options = options_clause(original);
	List *old = OidIsValid(relid) ? present_columns(relid) : NIL;
	bool recreate = !has_all_columns(view, old) && !view_has_dependents(relid);
	List *old_privileges = recreate || copies_model ? privileges(original) : NIL;
	List *items = NIL;
	List *movable = NIL;
	ListCell *cell;

	if (recreate)
	{
		created_relation_drop(object, view->schema, view->name);
		old = NIL;
	}
	foreach (cell, old)
		items = lappend(items, kept_column(relid, view, lfirst(cell)));
	foreach (cell, view->columns)
	{
		const OwnedColumn *column = lfirst(cell);

		if (column_named(old, column->name) == NULL)
			items = lappend(items, psprintf("v.%s", quote_identifier(column->name)));
		if (column->stands_for != NULL)
			movable = lappend(movable, lfirst(cell));
	}
	relid = created_relation_make(object, view->schema, view->name,
								  psprintf("CREATE %sVIEW %s%s AS SELECT %s FROM (%s) v",
										   old ? "OR REPLACE " : "", name, options,
										   join_strings(items, ", "), view->rows));

	created_columns_record(object, relid, movable);
	if (old == NIL)
		run_ddl("COMMENT ON VIEW %s IS %s", name, quote_literal_cstr(view->comment));
	foreach (cell, view->columns)
		if (column_named(old, ((OwnedColumn *) lfirst(cell))->name) == NULL)
			comment_on_column(name, lfirst(cell));
	if (recreate || copies_model)
		restore_privileges(object, view, old_privileges);
}
