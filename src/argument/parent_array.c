/* Turns an array of parents into a row for each, which is how several parents are read anyway. */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "argument/deparse.h"
#include "argument/keytype.h"
#include "argument/parent_array.h"
#include "pg/quote.h"

static bool
is_array_key(const List *key)
{
	return list_length(key) == 1 && type_is_array_domain(((SqlExpr *) linitial(key))->type);
}

List *
expand_parent_array(const Shape *shape, const char *argument, List *parent)
{
	const SqlExpr *array = linitial(parent);
	SqlExpr *element;
	const char *type;

	if (!is_array_key(parent) || is_array_key(shape->id) || list_length(shape->id) > 1)
		return parent;
	if (!shape->spec.several_parents)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("invalid argument \"%s\": an array of parents needs several_parents", argument),
			errdetail(
				"An array that lists the nodes from the root down to the node itself is a path_to_root."),
			errhint("If it lists direct parents, pass several_parents => true."));

	/* A row with no parent must stay, as one with a NULL. */
	type = quote_type(getBaseType(array->type), -1);
	element = cast_expression(array, getBaseType(array->type));
	element->sql = psprintf(
		"pg_catalog.unnest(COALESCE(NULLIF(pg_catalog.array_remove(%1$s::%2$s, NULL), '{}'::%2$s), '{NULL}'::%2$s))",
		array->sql, type);
	element->type = get_base_element_type(array->type);
	element->typmod = -1;
	element->is_whole_argument = false;
	return list_make1(element);
}

SqlExpr *
parent_array(const Shape *shape)
{
	const SqlExpr *element = shape->parent ? linitial(shape->parent) : NULL;
	const Scope *scope = shape->edges ? shape->edges : shape->nodes;
	SqlExpr *array;

	if (element == NULL || type_is_array_domain(element->type) ||
		!type_is_array_domain(exprType(expression_tree(element))))
		return NULL;
	array = argument_expression(scope, "parent", deparse_target(element->query, scope->alias));
	array->collation = element->collation;
	return cast_expression(array, get_array_type(getBaseType(element->type)));
}
