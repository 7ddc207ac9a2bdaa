/* Chooses between index lookups and a scan by their cost, and writes the SQL for each. */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "argument/key_sql.h"
#include "hierarchy/key_lookup.h"
#include "pg/quote.h"
#include "pg/strings.h"

/* A GIN index can serve this. */
static char *
array_holds_sql(const KeyLookup *lookup, const List *values)
{
	Oid type = getBaseType(lookup->array->type);
	Oid collation = lookup->array->collation;
	const char *value = list_nth(values, lookup->array_part);
	char *holds = psprintf(
		"%s OPERATOR(pg_catalog.@>) %s",
		quote_cast(guarded_unless_column_sql(lookup->array, lookup->guard), type, -1, InvalidOid),
		quote_cast(psprintf("ARRAY[%s]", value), type, -1, collation));
	List *other_parts = list_delete_nth_cell(list_copy(lookup->key), lookup->array_part);

	if (other_parts == NIL)
		return holds;
	return psprintf("%s AND %s", holds,
					key_equals_sql(other_parts, lookup->guard,
								   list_delete_nth_cell(list_copy(values), lookup->array_part)));
}

/* An index with text_pattern_ops can serve this. */
static char *
in_range_sql(const KeyLookup *lookup, const List *values)
{
	return psprintf("%1$s OPERATOR(pg_catalog.~>=~) %2$s AND %1$s OPERATOR(pg_catalog.~<~) %3$s",
					guarded_unless_column_sql(linitial(lookup->key), lookup->guard),
					(char *) linitial(values), (char *) lsecond(values));
}

char *
key_lookup_condition(const KeyLookup *lookup, const List *values)
{
	char *equality = lookup->is_range ? in_range_sql(lookup, values)
					 : lookup->array  ? array_holds_sql(lookup, values)
									  : key_equals_sql(lookup->key, lookup->guard, values);

	return lookup->filter ? psprintf("%s AND %s", lookup->filter->sql, equality) : equality;
}

static const Plan *
plan_for_rows(const Scope *scope, const char *where)
{
	return query_plan(psprintf("SELECT FROM %s%s", scope->from, where), scope->inputs)->planTree;
}

LookupEstimate
key_lookup_estimate(const KeyLookup *lookup)
{
	const Plan *scan = plan_for_rows(lookup->scope, where_clause(lookup->filter));
	List *unknowns = NIL;
	ListCell *cell;
	const Plan *one_lookup;

	/* The planner takes each of these subqueries for a value that it does not know yet. */
	foreach (cell, lookup->key)
	{
		Oid type = getBaseType(((SqlExpr *) lfirst(cell))->type);

		unknowns = lappend(unknowns, psprintf("(SELECT NULL::%s)", quote_type(type, -1)));
	}
	if (lookup->is_range)
		unknowns = lappend(unknowns, linitial(unknowns));
	one_lookup =
		plan_for_rows(lookup->scope, psprintf(" WHERE %s", key_lookup_condition(lookup, unknowns)));
	return (LookupEstimate){scan->plan_rows, one_lookup->total_cost > 0
												 ? scan->total_cost / one_lookup->total_cost
												 : 0};
}

bool
key_lookup_beats_scan(const KeyLookup *lookup, int64 key_count)
{
	return key_count < key_lookup_estimate(lookup).lookups_per_scan;
}

/* OFFSET keeps the planner from joining in any other way than a lookup for each row. */
static char *
found_rows(const KeyLookup *lookup, const char *columns, const List *values, bool looks_up)
{
	return psprintf("LATERAL (SELECT %s FROM %s WHERE %s%s) hierroll_found", columns,
					lookup->scope->from, key_lookup_condition(lookup, values),
					looks_up ? " OFFSET 0" : "");
}

char *
key_lookup_lateral(const KeyLookup *lookup, const char *columns, const List *values)
{
	return found_rows(lookup, columns, values, true);
}

char *
key_lookup_join(const KeyLookup *lookup, const char *columns, const List *values, int64 key_count)
{
	return found_rows(lookup, columns, values, key_lookup_beats_scan(lookup, key_count));
}

static List *
part_names(const KeyLookup *lookup)
{
	List *parts = NIL;

	for (int i = 0; i < list_length(lookup->key); i++)
		parts = lappend(parts, psprintf("hierroll_part_%d", i));
	return parts;
}

static char *
keys_from_item(const KeyLookup *lookup, const char *keys)
{
	return psprintf("%s hierroll_keys(%s)", keys, join_strings(part_names(lookup), ", "));
}

char *
key_lookup_each(const KeyLookup *lookup, const char *columns, const char *keys)
{
	return psprintf("SELECT hierroll_found.* FROM %s, %s", keys_from_item(lookup, keys),
					key_lookup_lateral(lookup, columns, part_names(lookup)));
}

char *
key_lookup_query(const KeyLookup *lookup, const char *keys, int64 key_count)
{
	if (key_lookup_beats_scan(lookup, key_count))
		return key_lookup_each(lookup, "*", keys);

	/* OFFSET hides the key's index, which would have rows read from all over the table. */
	return psprintf(
		"SELECT * FROM (SELECT * FROM %s OFFSET 0) %s WHERE EXISTS (SELECT FROM %s WHERE %s)",
		lookup->scope->from, lookup->scope->alias, keys_from_item(lookup, keys),
		key_lookup_condition(lookup, part_names(lookup)));
}
