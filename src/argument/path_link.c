/* Tells which of the facts' expressions are paths, and in which form. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/deparse.h"
#include "argument/infer.h"
#include "argument/keytype.h"
#include "argument/path_link.h"
#include "pg/strings.h"

char *
path_as_key_text(const PathForm *form, const char *alias)
{
	List *items = NIL;
	ListCell *cell;

	foreach (cell, form->given)
	{
		const SqlExpr *part = lfirst(cell);

		items =
			lappend(items, IsA(expression_tree(part), Var) ? pstrdup(quote_identifier(part->name))
														   : deparse_target(part->query, alias));
	}
	return list_length(items) == 1 ? linitial(items) : psprintf("(%s)", join_strings(items, ", "));
}

static bool
has_columns_of(const Scope *facts, const PathForm *form)
{
	ListCell *cell;

	foreach (cell, form->given)
	{
		const SqlExpr *part = lfirst(cell);
		ListCell *var;

		foreach (var, pull_vars_of_level(expression_tree(part), 0))
			if (find_string(facts->column_names,
							get_rte_attribute_name(linitial(part->query->rtable),
												   lfirst_node(Var, var)->varattno)) < 0)
				return false;
	}
	return true;
}

/* A column that merely has the path's name, such as "name", is less sure than a foreign key. */
char *
infer_path_links(const Scope *facts, const Shape *shape)
{
	const PathForm *form = shape->path_form;

	if (!has_columns_of(facts, form) ||
		(form->kind == PATH_STRING && refers_to_nodes(facts, shape->nodes)))
		return NULL;
	return path_as_key_text(form, facts->alias);
}

static bool
is_named_as_first_level(const SqlExpr *link, const PathForm *form)
{
	const char *name = ((SqlExpr *) linitial(form->given))->name;

	return form->kind == PATH_LEVELS && name != NULL && link->name != NULL &&
		   strcmp(link->name, name) == 0;
}

List *
join_level_links(List *links, const Shape *shape)
{
	const PathForm *form = shape->path_form;

	if (list_length(links) == list_length(form->given) ||
		is_named_as_first_level(linitial(linitial(links)), form))
		return keys_as_levels(links);
	return links;
}

static bool
is_string(Oid type)
{
	return is_ltree(type) || TypeCategory(getBaseType(type)) == TYPCATEGORY_STRING;
}

/* Whether a path's key finds all that "=" would. A link's own collation may be looser than that. */
static bool
compares_as_path(const Shape *shape, const List *link)
{
	List *id = list_copy(shape->given_id);

	match_keys(id, "link_to", list_copy(link), "links");
	return shape_compares_as_id(shape, id) || layout_for_keys(id, false)->bytewise ||
		   getBaseType(((SqlExpr *) linitial(link))->type) == BPCHAROID;
}

PathForm *
path_link_check(const Scope *facts, List *link, const Shape *shape)
{
	const PathForm *form = shape->path_form;
	const SqlExpr *first = linitial(link);
	Oid element = get_base_element_type(first->type);
	PathKind kind = PATH_STRING;

	if (list_length(link) > 1 || is_named_as_first_level(first, form))
		kind = PATH_LEVELS;
	else if (OidIsValid(element))
	{
		if (form->kind == PATH_ARRAY || !is_string(element))
			kind = PATH_ARRAY;
	}
	else if (form->kind == PATH_STRING)
	{
		if (!compares_as_path(shape, link))
			return NULL;
	}
	else if (!is_string(first->type))
		kind = PATH_LEVELS;
	return path_form_for_link(facts, kind, link, form);
}
