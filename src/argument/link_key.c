/* Tells which links are arrays of keys, and casts links until they compare with their link_to. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/keytype.h"
#include "argument/link_key.h"

/* Where the key is an array itself, the link is compared with it whole. */
static bool
lists_keys(const SqlExpr *link, const SqlExpr *key)
{
	return type_is_array_domain(link->type) && !type_is_array_domain(key->type);
}

int
link_array_part(const List *link, const List *link_to)
{
	int part = NO_ARRAY;

	for (int i = 0; i < Min(list_length(link), list_length(link_to)); i++)
	{
		if (!lists_keys(list_nth(link, i), list_nth(link_to, i)))
			continue;
		if (part != NO_ARRAY)
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("invalid argument \"links\": only one part of a link may be an array"),
					errhint("Give each link a row, in a view, and name the fact with fact_id."));
		part = i;
	}
	return part;
}

List *
link_elements(const List *link, const List *link_to)
{
	int part = link_array_part(link, link_to);
	List *parts = list_copy(link);
	SqlExpr *element;

	if (part == NO_ARRAY)
		return parts;
	element = palloc(sizeof(SqlExpr));
	*element = *(SqlExpr *) list_nth(link, part);
	element->sql = psprintf("pg_catalog.unnest(%s)", element->sql);
	element->type = get_base_element_type(element->type);
	element->typmod = -1;
	lfirst(list_nth_cell(parts, part)) = element;
	return parts;
}

static bool
is_range(const SqlExpr *expr)
{
	return type_is_range(getBaseType(expr->type)) || type_is_multirange(getBaseType(expr->type));
}

static void
check_not_range_of_keys(const Scope *facts, const SqlExpr *link, const Scope *nodes,
						const SqlExpr *key)
{
	Oid type = getBaseType(link->type);

	if (!link->is_whole_argument || !is_range(link) || is_range(key) ||
		type_is_array_domain(key->type))
		return;
	ereport(
		ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		errmsg("invalid argument \"links\": a link is a value or an array, not of type %s",
			   format_type_be(type)),
		errhint(
			"Give each link a row: CREATE VIEW each_link AS SELECT * FROM (SELECT row_number() OVER () AS fact_number, * FROM %s) fact, LATERAL (SELECT * FROM (SELECT %s FROM %s) known(key) WHERE %s @> key::%s) one(one_link); then pass facts => 'each_link', links => 'one_link', fact_id => 'fact_number'.",
			facts->from, key->sql, nodes->from, link->sql,
			format_type_be(
				get_range_subtype(type_is_range(type) ? type : get_multirange_range(type)))));
}

/* Returns the array with the casts that its element was given. */
static SqlExpr *
array_of(const SqlExpr *array, const SqlExpr *element)
{
	Oid type = getBaseType(element->type);
	bool is_cast = type != getBaseType(get_base_element_type(array->type));
	SqlExpr *cast =
		cast_expression(array, is_cast ? get_array_type(type) : getBaseType(array->type));

	cast->collation = element->collation;
	return cast;
}

void
match_link(const Scope *facts, List *link, const Scope *nodes, List *link_to)
{
	int part = link_array_part(link, link_to);
	List *elements = link_elements(link, link_to);

	if (list_length(link_to) == 1)
		check_not_range_of_keys(facts, linitial(link), nodes, linitial(link_to));
	match_keys(link_to, "link_to", elements, "links");
	for (int i = 0; i < list_length(link); i++)
		lfirst(list_nth_cell(link, i)) =
			i == part ? array_of(list_nth(link, i), list_nth(elements, i)) : list_nth(elements, i);
}
