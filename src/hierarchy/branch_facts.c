/*
 * A branch's measure gets a linker that knows only the branch's keys, which decides what counts.
 * Where those keys are few, its filter lists them too, so that the planner can use an index on the
 * link or drop other rows early. That list may let too much through, as for a composite link.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/key_sql.h"
#include "argument/link_key.h"
#include "hierarchy/branch_facts.h"
#include "hierarchy/dated_edges.h"
#include "pg/quote.h"
#include "pg/strings.h"

/* Planning takes time for each key in a list, and a branch with more has many of the facts. */
#define MAX_LISTED_KEYS 30000
#define QUICKLY_PLANNED_KEYS 1000
#define LARGEST_SHARE_OF_MANY (1.0 / 16)

/* A list costs each row more than the linker does, so it must leave out enough of them. */
#define LARGEST_SHARE_OF_FEW (1.0 / 2)

/* `whole` has the keys of all the nodes that were read. */
static bool
is_worth_listing(const Shape *shape, const LinkIndex *part, const LinkIndex *whole)
{
	Size keys = part->map->keys.count;
	double share = keys <= QUICKLY_PLANNED_KEYS ? LARGEST_SHARE_OF_FEW : LARGEST_SHARE_OF_MANY;

	return keys <= MAX_LISTED_KEYS &&
		   (shape->is_narrowed || keys <= whole->map->keys.count * share);
}

/* One part of each key, as an array of the link's type, less any integer too large for that. */
static Datum
key_part_array(const KeyList *keys, int part, Oid type)
{
	Datum *values = new_array(Datum, keys->layout->count);
	bool *nulls = new_array(bool, keys->layout->count);
	ArrayBuildState *array = initArrayResult(type, CurrentMemoryContext, false);

	for (Size i = 0; i < keys->count; i++)
	{
		Datum value;

		CHECK_FOR_INTERRUPTS();
		key_decode(keys->layout, key_at(keys, i).words, values, nulls);
		value = values[part];
		if (!is_integer_type(type) || integer_fits(DatumGetInt64(value), type))
			accumArrayResult(array, value, false, type, CurrentMemoryContext);
	}
	return makeArrayResult(array, CurrentMemoryContext);
}

/* A condition that holds where the nth link has one of the keys, or NULL if none can be written. */
static char *
link_condition(const Measure *measure, int nth, const KeyList *keys, QueryInputs *inputs)
{
	const List *link = list_nth(measure->links, nth);
	int array_part = link_array_part(link, list_nth(measure->link_to, nth));
	List *conditions = NIL;

	/* The linker builds each distinct path once, and SQL would build one for every row. */
	if (list_nth(measure->link_paths, nth) != NULL)
		return NULL;
	for (int i = 0; i < list_length(link); i++)
	{
		const SqlExpr *part = list_nth(link, i);
		Oid type = getBaseType(part->type);
		Oid element = i == array_part ? get_element_type(type) : type;
		const char *own;
		int list;

		if (type_is_array(element) || get_typtype(element) == TYPTYPE_PSEUDO ||
			get_typtype(element) == TYPTYPE_DOMAIN || !OidIsValid(get_array_type(element)))
			continue;
		own = quote_cast(guarded_unless_column_sql(part, measure->fact_filter), type, -1,
						 part->collation);
		list = query_add_param(inputs, get_array_type(element), key_part_array(keys, i, element),
							   false);
		conditions = lappend(conditions, i == array_part
											 ? psprintf("%s OPERATOR(pg_catalog.&&) $%d", own, list)
											 : psprintf("%s %s ANY ($%d)", own,
														quote_equality_operator(type), list));
	}
	return conditions ? join_strings(conditions, " AND ") : NULL;
}

static Cost
cost_with_filter(const Scope *facts, const SqlExpr *filter)
{
	return query_plan(psprintf("SELECT FROM %s%s", facts->from, where_clause(filter)),
					  facts->inputs)
		->planTree->total_cost;
}

/* The measure's filter, with the keys of its links if they help. */
static SqlExpr *
narrowed_filter(const Measure *measure, const List *indexes, QueryInputs *inputs)
{
	SqlExpr *given = measure->fact_filter;
	SqlExpr *filter;
	List *conditions = NIL;

	for (int i = 0; i < list_length(indexes); i++)
	{
		const LinkIndex *index = list_nth(indexes, i);
		char *condition = link_condition(measure, i, &index->map->keys, inputs);

		if (condition == NULL)
			return given;
		conditions = lappend(conditions, condition);
	}
	filter = condition_with(measure->facts, given,
							psprintf(" AND (%s)", join_strings(conditions, " OR ")));

	/* Without an index, an overlap compares each element of a row with each key. */
	if (measure_has_array_link(measure) &&
		cost_with_filter(measure->facts, filter) > cost_with_filter(measure->facts, given) / 4)
		return given;
	return filter;
}

/* Links that share an index go on sharing one. `known` has pairs of an index and its part. */
static LinkIndex *
index_within(const LinkIndex *index, const bool *contains, List **known)
{
	for (int i = 0; i < list_length(*known); i += 2)
		if (list_nth(*known, i) == index)
			return list_nth(*known, i + 1);
	*known = list_concat(
		*known, list_make2(unconstify(LinkIndex *, index), link_index_within(index, contains)));
	return llast(*known);
}

static List *
indexes_within(const Linker *linker, const bool *contains, List **known)
{
	List *indexes = NIL;

	for (int i = 0; i < linker->link_count; i++)
		indexes = lappend(indexes, index_within(linker->links[i].index, contains, known));
	return indexes;
}

List *
attach_to_branch(Hierarchy *hierarchy, const bool *contains, const List *measures)
{
	/* Measures may share a scan, so they share the inputs. */
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	bool is_everything =
		!hierarchy->shape->is_narrowed && memchr(contains, 0, hierarchy->forest->count) == NULL;
	List *copies = NIL;
	List *known = NIL;
	ListCell *cell;

	if (hierarchy->shape->spec.inputs != NULL)
		*inputs = *hierarchy->shape->spec.inputs;
	foreach (cell, measures)
	{
		const Attachment *whole = hierarchy_attachment(hierarchy, lfirst(cell));
		Attachment *attachment = memcpy(palloc(sizeof(Attachment)), whole, sizeof(Attachment));
		Measure *measure = memcpy(palloc(sizeof(Measure)), whole->measure, sizeof(Measure));
		List *indexes;
		bool lists_keys = true;

		attachment->measure = measure;
		hierarchy->attachments = lappend(hierarchy->attachments, attachment);
		copies = lappend(copies, measure);
		if (is_everything || measure->links == NIL)
			continue;

		indexes = whole->timeline
					  ? indexes_within(whole->linker,
									   anchors_ever_below(hierarchy, whole->timeline, contains),
									   &(List *){NIL})
					  : indexes_within(whole->linker, contains, &known);
		measure->is_for_branch = true;
		for (int i = 0; i < whole->linker->link_count; i++)
			lists_keys &= is_worth_listing(hierarchy->shape, list_nth(indexes, i),
										   whole->linker->links[i].index);
		attachment->linker = linker_create(indexes, measure);
		measure->facts = memcpy(palloc(sizeof(Scope)), measure->facts, sizeof(Scope));
		measure->facts->inputs = inputs;
		if (lists_keys)
			measure->fact_filter = narrowed_filter(measure, indexes, inputs);
	}
	return copies;
}
