/*
 * Recognises an object's relations by their comments.
 *
 * Any dump carries a table's comment, and neither LIKE nor CREATE TABLE AS copies it, so a user's
 * copy is not taken for the original. Dumps outlast releases: a text here may gain alternatives,
 * but must stay.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/comment.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/compat.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "registry/catalog.h"
#include "registry/recognise.h"

/* The name that PostgreSQL chooses for an index begins with this much of its table's, at least. */
#define INDEX_NAME_PREFIX 24

static bool
comment_has_line(Oid relid, const char *line)
{
	const char *comment = GetComment(relid, RelationRelationId, 0);

	return comment != NULL && strstr(psprintf("\n%s\n", comment), psprintf("\n%s\n", line)) != NULL;
}

static bool
column_has_comment(Oid relid, const char *column, const char *text)
{
	AttrNumber number = get_attnum(relid, column);
	const char *comment = number > 0 ? GetComment(relid, RelationRelationId, number) : NULL;

	return comment != NULL && strcmp(comment, text) == 0;
}

bool
is_wide_view(Oid relid)
{
	return comment_has_line(relid, WIDE_VIEW_COMMENT) ||
		   column_has_comment(relid, "node_id", WIDE_VIEW_ID_COMMENT);
}

bool
is_refreshed_list(Oid relid)
{
	return comment_has_line(relid, REFRESHED_LIST_COMMENT);
}

static bool
view_reads(Oid view, Oid table)
{
	return catalog_query("SELECT FROM pg_rewrite r JOIN pg_depend d ON d.objid = r.oid "
						 "WHERE r.ev_class = $1::oid AND d.classid = 'pg_rewrite'::regclass "
						 "AND d.refclassid = 'pg_class'::regclass AND d.refobjid = $2::oid",
						 psprintf("%u", view), psprintf("%u", table)) != NIL;
}

static Oid
hierarchy_relation(const StoredObject *hierarchy, const char *suffix)
{
	return get_relname_relid(psprintf("%s_%s", hierarchy->object_name, suffix),
							 get_namespace_oid(hierarchy->schema_name, true));
}

/* Nothing copies the comments of a view's columns, so they serve if the view's was replaced. */
static bool
is_hierarchy_view(const StoredObject *hierarchy, Oid view)
{
	if (get_rel_relkind(view) != RELKIND_VIEW ||
		!view_reads(view, hierarchy_relation(hierarchy, "node")))
		return false;
	if (view == hierarchy_relation(hierarchy, "ancestry"))
		return comment_has_line(view, "the bridge table: each node paired with itself and with "
									  "each of its ancestors") ||
			   column_has_comment(view, "distance", "the fewest steps between them");
	return is_wide_view(view) ||
		   comment_has_line(view,
							"each node with its values; never add total_value up over nodes") ||
		   column_has_comment(view, "share_of_root", "total_value over the root's") ||
		   column_has_comment(view, "share_of_parent",
							  "value_to_parent over the parent's total_value");
}

/* A renamed table is the user's, and its indexes still have its old name. */
static bool
was_renamed(Oid table)
{
	const char *name = get_rel_name(table);

	return catalog_query(
			   "SELECT FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid "
			   "WHERE i.indrelid = $1::oid HAVING NOT bool_or(starts_with(c.relname, $2))",
			   psprintf("%u", table),
			   pnstrdup(name, pg_mbcliplen(name, strlen(name), INDEX_NAME_PREFIX))) != NIL;
}

/* The view on a table tells whose it is, and vouches for it if a user replaced its comment. */
static bool
is_hierarchy_table(const StoredObject *hierarchy, Oid table)
{
	const char *comment;
	Oid view;

	if (is_refreshed_list(table))
		return true;
	if (was_renamed(table))
		return false;
	if (table == hierarchy_relation(hierarchy, "node"))
	{
		comment = "one row for each node of the hierarchy; filled by hierroll.refresh";
		view = hierarchy_relation(hierarchy, "ancestry");
	}
	else if (table == hierarchy_relation(hierarchy, "summary"))
	{
		comment = "the values of each node and measure; filled by hierroll.refresh";
		view = hierarchy_relation(hierarchy, "report");
	}
	else if (comment_has_line(table, "running sums and counts for incremental refresh"))
		return true;
	else
	{
		comment = "the values of each node and group that has facts; filled by hierroll.refresh";
		view =
			get_relname_relid(psprintf("%s_report", get_rel_name(table)), get_rel_namespace(table));
		if (OidIsValid(view) && !is_hierarchy_view(hierarchy, view))
			return false;
	}
	return comment_has_line(table, comment) ||
		   (is_hierarchy_view(hierarchy, view) && view_reads(view, table));
}

/* It names the definition's schema only if that is another, so a schema may be renamed. */
static char *
dataset_line(const StoredObject *definition, Oid relid)
{
	bool is_beside = get_rel_namespace(relid) == get_namespace_oid(definition->schema_name, true);

	return psprintf("hierroll dataset \"%s\" of definition \"%s\"%s", get_rel_name(relid),
					definition->object_name,
					is_beside ? "" : psprintf(" in schema \"%s\"", definition->schema_name));
}

bool
relation_is_recognised(const StoredObject *object, Oid relid)
{
	if (catalog_query("SELECT FROM pg_class WHERE oid = $1::oid AND relowner = $2::oid",
					  psprintf("%u", relid), psprintf("%u", object->owner)) == NIL)
		return false;
	if (get_rel_relkind(relid) != RELKIND_RELATION)
		return object->kind == KIND_HIERARCHY && is_hierarchy_view(object, relid);
	if (object->kind == KIND_HIERARCHY)
		return is_hierarchy_table(object, relid);
	if (object->kind == KIND_PIPELINE)
		return comment_has_line(relid, COPIED_ROWS_COMMENT);
	return comment_has_line(relid, dataset_line(object, relid));
}

List *
recognised_columns(Oid relid)
{
	List *rows = catalog_query(
		"SELECT attname FROM pg_attribute, col_description(attrelid, attnum) comment "
		"WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped "
		"AND (comment LIKE 'the label at depth % on the way from its root' "
		"OR comment IN ('copied from the node''s row', 'the group that the values are for', "
		"'sorts the nodes into outline order; it has gaps', "
		"'a number that lies in the range of each of its ancestors', "
		"'the end of the range of numbers that its branch has')) "
		"ORDER BY attnum",
		psprintf("%u", relid));
	List *names = NIL;
	ListCell *cell;

	foreach (cell, rows)
		names = lappend(names, ((char **) lfirst(cell))[0]);
	return names;
}

void
dataset_mark(const StoredObject *definition, Oid relid)
{
	const char *comment = GetComment(relid, RelationRelationId, 0);
	const char *line = dataset_line(definition, relid);

	if (!comment_has_line(relid, line) && owns_relation(relid, GetUserId()))
		run_ddl("COMMENT ON TABLE %s IS %s", quote_relation(relid),
				quote_literal_cstr(comment ? psprintf("%s\n%s", comment, line) : line));
}
