/*
 * Turns measures from rows into columns.
 *
 * Each form starts from the node table, so that any condition on the nodes leads to their values by
 * index. A pivot by GROUP BY over the whole table would be computed in full for all but a condition
 * on node_id.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/ddl/wide_query.h"
#include "stored/measure_traits.h"

/* Joins can be hashed, but the time to plan them grows steeply. More measures are looked up. */
#define MAX_JOINED_MEASURES 8

Oid
wide_column_type(const StoredMeasure *measure)
{
	if (measure->time_type == NULL)
		return NUMERICOID;
	return DatumGetObjectId(DirectFunctionCall1(regtypein, CStringGetDatum(measure->time_type)));
}

/* A float8 holds whole seconds exactly, but not the microseconds of a distant year. */
static const char *
time_from_seconds(const char *seconds, Oid type)
{
	const char *time;

	if (type == DATEOID)
		return psprintf("(to_timestamp(%s) AT TIME ZONE 'UTC')::date", seconds);
	time = psprintf("(to_timestamp(trunc(%1$s)) + "
					"COALESCE(NULLIF(%1$s %% 1, 'NaN'), 0) * interval '1 second')",
					seconds);
	return type == TIMESTAMPOID ? psprintf("%s AT TIME ZONE 'UTC'", time) : time;
}

static char *
is_of_measure(const char *alias, const StoredMeasure *measure)
{
	return psprintf("%s.measure_type = %s", alias, quote_literal_cstr(measure->type));
}

/* SQL for 0 with the decimals that a row r of the measure gives, or NULL if it has no row. */
static char *
zero_from(const char *table, const StoredMeasure *measure, const char *decimals)
{
	return psprintf("(SELECT round(0::numeric, %s) FROM %s r WHERE %s LIMIT 1)", decimals, table,
					is_of_measure("r", measure));
}

/* The period is the last of the groups. */
static char *
has_period(const WideSources *sources, const StoredMeasure *measure)
{
	return psprintf("s.%s <= (SELECT COALESCE(r.last_period, 'infinity') FROM %s r WHERE %s)",
					quote_identifier(((OwnedColumn *) llast(sources->groups))->name),
					sources->refreshed_list, is_of_measure("r", measure));
}

/*
 * SQL for a sum or count that lacks a row: 0 if it has no facts there, and otherwise NULL. Returns
 * NULL if none can lack one. A refresh gives the summary a row for each node. So one is lacking
 * only before the first refresh, where a policy hides it, or for a node that came with the refresh
 * of another measure.
 */
static const char *
missing_total(const WideSources *sources, const StoredMeasure *measure)
{
	const char *zero;

	if (sources->groups == NIL)
		return psprintf("CASE WHEN NOT row_security_active(%s::regclass) THEN %s END",
						quote_literal_cstr(sources->values),
						zero_from(sources->values, measure, "COALESCE(scale(r.total_value), 0)"));
	if (sources->refreshed_list == NULL)
		return NULL;
	zero = zero_from(sources->refreshed_list, measure, "r.decimals");
	if (measure->spec.timing.every == NULL)
		return zero;
	return psprintf("CASE WHEN %s THEN %s END", has_period(sources, measure), zero);
}

/*
 * The rule for a measure's column, given the SQL for its total_value, which is NULL where it has no
 * row. A node on a loop, which has no ancestors, has no total either.
 */
static const char *
column_value(const WideSources *sources, const StoredMeasure *measure, const char *total)
{
	const char *missing = missing_total(sources, measure);

	if (measure->time_type != NULL)
		return time_from_seconds(total, wide_column_type(measure));
	if (missing == NULL || !measure_adds_up(measure))
		return total;
	return psprintf("COALESCE(%s, CASE WHEN n.ancestors IS NOT NULL THEN %s END)", total, missing);
}

static char *
is_of_node(const WideSources *sources, const char *alias)
{
	return quote_equality(psprintf("%s.node_id", alias), "n.node_id", sources->id->type);
}

static char *
is_row_of(const WideSources *sources, const char *alias, const StoredMeasure *measure)
{
	return psprintf("%s AND %s", is_of_node(sources, alias), is_of_measure(alias, measure));
}

/* These return the SQL for each measure's total. Neither form here costs unless it is selected. */
static List *
add_summary(const WideSources *sources, StringInfo from)
{
	List *totals = NIL;
	ListCell *cell;

	foreach (cell, sources->measures)
	{
		const char *alias = psprintf("m%d", foreach_current_index(cell) + 1);
		const char *same = is_row_of(sources, alias, lfirst(cell));

		if (list_length(sources->measures) > MAX_JOINED_MEASURES)
			totals = lappend(totals, psprintf("(SELECT total_value FROM %s %s WHERE %s)",
											  sources->values, alias, same));
		else
		{
			appendStringInfo(from, " LEFT JOIN %s %s ON %s", sources->values, alias, same);
			totals = lappend(totals, psprintf("%s.total_value", alias));
		}
	}
	return totals;
}

static List *
add_own_target(const WideSources *sources, StringInfo from)
{
	appendStringInfo(from, " JOIN %s s ON %s", sources->values,
					 is_row_of(sources, "s", linitial(sources->measures)));
	return list_make1("s.total_value");
}

static List *
add_shared_target(const WideSources *sources, StringInfo from)
{
	const char *groups = quote_columns_of("t", owned_column_names(sources->groups));
	List *totals = NIL;
	int number = 0;
	ListCell *cell;

	appendStringInfo(from, " CROSS JOIN LATERAL (SELECT %s", groups);
	foreach (cell, sources->measures)
	{
		const char *name;

		do
			name = psprintf("total_%d", ++number);
		while (column_named(sources->groups, name) != NULL);
		appendStringInfo(from, ", max(t.total_value) FILTER (WHERE %s) AS %s",
						 is_of_measure("t", lfirst(cell)), name);
		totals = lappend(totals, psprintf("s.%s", name));
	}
	appendStringInfo(from, " FROM %s t WHERE %s GROUP BY %s) s", sources->values,
					 is_of_node(sources, "t"), groups);
	return totals;
}

char *
wide_query_from(const WideSources *sources, List **values)
{
	StringInfoData from;
	List *totals;
	ListCell *cell;

	initStringInfo(&from);
	appendStringInfo(&from, "%s n", sources->nodes);
	if (sources->groups == NIL)
		totals = add_summary(sources, &from);
	else if (sources->refreshed_list == NULL)
		totals = add_own_target(sources, &from);
	else
		totals = add_shared_target(sources, &from);

	*values = owned_columns_sql("s.", sources->groups);
	foreach (cell, sources->measures)
		*values =
			lappend(*values, pstrdup(column_value(sources, lfirst(cell),
												  list_nth(totals, foreach_current_index(cell)))));
	return from.data;
}
