/* Chooses between index lookups and a scan by their cost, and writes the SQL for each. */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "argument/key_sql.h"
#include "hierarchy/key_lookup.h"
#include "pg/quote.h"
#include "pg/strings.h"

char *
key_lookup_condition(const KeyLookup *lookup, const List *values)
{
	char *equality = key_equals_sql(lookup->key, lookup->guard, values);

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
char *
key_lookup_lateral(const KeyLookup *lookup, const char *columns, const List *values)
{
	return psprintf("LATERAL (SELECT %s FROM %s WHERE %s OFFSET 0) hierroll_found", columns,
					lookup->scope->from, key_lookup_condition(lookup, values));
}

char *
key_lookup_query(const KeyLookup *lookup, const char *keys, int64 key_count)
{
	List *parts = NIL;
	const char *from;

	for (int i = 0; i < list_length(lookup->key); i++)
		parts = lappend(parts, psprintf("hierroll_part_%d", i));
	from = psprintf("%s hierroll_keys(%s)", keys, join_strings(parts, ", "));
	if (key_lookup_beats_scan(lookup, key_count))
		return psprintf("SELECT hierroll_found.* FROM %s, %s", from,
						key_lookup_lateral(lookup, "*", parts));
	return psprintf("SELECT * FROM %s WHERE EXISTS (SELECT FROM %s WHERE %s)", lookup->scope->from,
					from, key_lookup_condition(lookup, parts));
}
