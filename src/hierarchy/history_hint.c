/* Guesses from columns' types and names when a row holds. The guess goes only into a hint. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/hint.h"
#include "hierarchy/history_hint.h"

/* The quoted names of the columns that tell when a row holds, or NULL. */
typedef struct TimeColumns
{
	const char *range;
	Oid range_of;
	const char *start;
	const char *end;
	const char *is_current;
} TimeColumns;

/* A stem counts at the start of a word, in snake_case or CamelCase. */
static bool
has_stem(const char *name, const char *const *stems)
{
	for (const char *word = name; *word != '\0'; word++)
	{
		if (word > name && isalpha((unsigned char) word[-1]) &&
			!(isupper((unsigned char) *word) && islower((unsigned char) word[-1])))
			continue;
		for (const char *const *stem = stems; *stem != NULL; stem++)
			if (pg_strncasecmp(word, *stem, strlen(*stem)) == 0)
				return true;
	}
	return false;
}

static TimeColumns
find_period(const Scope *rows)
{
	static const char *const starts[] = {"from", "start", "begin", "since",
										 "eff",	 "valid", "as_of", NULL};
	static const char *const ends[] = {"to", "end", "until", "till", "thr", "expir", NULL};
	static const char *const currents[] = {"current", "latest", NULL};
	TimeColumns period = {0};
	ListCell *cell;

	foreach (cell, rows->column_names)
	{
		const char *name = lfirst(cell);
		Oid type = getBaseType(list_nth_oid(rows->column_types, foreach_current_index(cell)));

		if (type_is_range(type) && is_time_type(get_range_subtype(type)))
		{
			period.range = quote_identifier(name);
			period.range_of = get_range_subtype(type);
		}
		else if (is_time_type(type) && has_stem(name, ends))
			period.end = quote_identifier(name);
		else if (is_time_type(type) && has_stem(name, starts))
			period.start = quote_identifier(name);
		else if (type == BOOLOID && has_stem(name, currents))
			period.is_current = quote_identifier(name);
	}
	return period;
}

static const char *
holds_today(const Scope *rows, const List *key, const SqlExpr *filter)
{
	TimeColumns period = find_period(rows);

	if (period.range != NULL)
		return psprintf("%s @> now()::%s", period.range, format_type_be(period.range_of));
	if (period.is_current != NULL)
		return period.is_current;
	if (period.start != NULL && period.end != NULL)
		return psprintf("(%s > now() OR %s <= now()) IS NOT TRUE", period.start, period.end);
	if (period.end != NULL)
		return psprintf("(%s <= now()) IS NOT TRUE", period.end);
	if (period.start != NULL)
		return psprintf(
			"(%1$s, %2$s) IN (SELECT %1$s, max(%2$s) FROM %3$s WHERE %2$s <= now()%4$s GROUP BY %1$s)",
			expression_list_sql(key), period.start, rows->from,
			filter ? psprintf(" AND %s", filter->written) : "");
	return NULL;
}

/* A filter that names one of the period's columns has picked a day already. */
static bool
picks_a_day(const SqlExpr *filter)
{
	Scope used = {0};
	TimeColumns period;
	ListCell *cell;

	foreach (cell, pull_vars_of_level(expression_tree(filter), 0))
	{
		const Var *column = lfirst(cell);

		if (column->varattno <= 0)
			continue;
		used.column_names =
			lappend(used.column_names,
					get_rte_attribute_name(linitial(filter->query->rtable), column->varattno));
		used.column_types = lappend_oid(used.column_types, column->vartype);
	}
	period = find_period(&used);
	return period.range || period.start || period.end || period.is_current;
}

char *
history_filter(const Shape *shape)
{
	const Scope *rows = shape->edges ? shape->edges : shape->nodes;
	const SqlExpr *filter = shape->edges ? shape->edge_filter : shape->node_filter;
	const char *condition = holds_today(rows, shape->edges ? shape->edge_child : shape->id, filter);

	if (condition == NULL || (filter != NULL && picks_a_day(filter)))
		return NULL;
	return hint_filter(psprintf("%s_filter", rows->alias), filter, condition);
}
