/* Writes the recursive queries that follow a shape's parents. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"

#include "argument/parent_array.h"
#include "hierarchy/key_walk.h"
#include "pg/cast.h"
#include "pg/citus.h"
#include "pg/quote.h"
#include "pg/strings.h"

/* Views are looked through, and a filter's subqueries count too. */
static bool
reads_citus_table(const Scope *scope, const SqlExpr *filter)
{
	const char *sql = psprintf("SELECT FROM %s%s", scope->from, where_clause(filter));
	List *relids;
	List *other_objects;
	bool has_policies;
	ListCell *cell;

	extract_query_dependencies((Node *) QueryRewrite(query_analyze(sql, scope->inputs)), &relids,
							   &other_objects, &has_policies);
	foreach (cell, relids)
		if (is_citus_table(lfirst_oid(cell)))
			return true;
	return false;
}

bool
shape_can_walk(const Shape *shape)
{
	if (shape->path != NULL || !shape_compares_as_id(shape, shape->id_as_parent) ||
		(shape->edges != NULL && !shape_compares_as_id(shape, shape->id_as_child)))
		return false;
	return !citus_is_installed() ||
		   !(reads_citus_table(shape->nodes, shape->node_filter) ||
			 (shape->edges != NULL && reads_citus_table(shape->edges, shape->edge_filter)));
}

KeyLookup
nodes_by_id(const Shape *shape)
{
	return (KeyLookup){shape->nodes, shape->id, shape->node_filter};
}

KeyLookup
rows_by_child(const Shape *shape)
{
	if (shape->edges == NULL)
		return nodes_by_id(shape);
	return (KeyLookup){shape->edges, shape->edge_child, shape->edge_filter};
}

KeyLookup
rows_by_parent(const Shape *shape)
{
	KeyLookup rows = rows_by_child(shape);

	rows.key = shape->parent;
	rows.array = parent_array(shape);
	return rows;
}

List *
walk_columns(const Shape *shape, const char *prefix)
{
	List *names = NIL;

	for (int i = 0; i < list_length(shape->id); i++)
		names = lappend(names, psprintf("%shierroll_key%d", prefix, i));
	return names;
}

SqlExpr *
walk_column(const Shape *shape, int nth, const char *sql)
{
	const SqlExpr *id = list_nth(shape->id, nth);
	Oid type = getBaseType(id->type);
	SqlExpr *column = palloc(sizeof(SqlExpr));

	*column = (SqlExpr){.sql = sql,
						.type = is_integer_type(type) ? INT8OID : type,
						.typmod = -1,
						.collation = id->collation};
	return column;
}

List *
walk_key(const Shape *shape, const List *key)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, key)
	{
		SqlExpr *part =
			walk_column(shape, foreach_current_index(cell), ((SqlExpr *) lfirst(cell))->sql);

		part->sql = quote_cast(part->sql, part->type, -1, part->collation);
		parts = lappend(parts, part);
	}
	return parts;
}

char *
walk_key_sql(const Shape *shape, const List *key)
{
	return expression_list_sql(walk_key(shape, key));
}

static char *
walk_sql(const Shape *shape, const char *name, const char *start, KeyLookup rows, const List *next)
{
	return psprintf("%1$s (%2$s) AS (%3$s UNION SELECT hierroll_found.* FROM %1$s, %4$s)", name,
					join_strings(walk_columns(shape, ""), ", "), start,
					key_lookup_lateral(&rows, walk_key_sql(shape, next),
									   walk_columns(shape, psprintf("%s.", name))));
}

char *
walk_up_sql(const Shape *shape, const char *start)
{
	return walk_sql(shape, "hierroll_up", start, rows_by_child(shape), shape->parent);
}

char *
walk_down_sql(const Shape *shape, const char *start)
{
	return walk_sql(shape, "hierroll_down", start, rows_by_parent(shape), rows_by_child(shape).key);
}
