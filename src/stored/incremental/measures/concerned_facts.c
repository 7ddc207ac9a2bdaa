/* Looks the facts up by the user's indexes, or takes all of a small table. */
#include "postgres.h"

#include "argument/key_sql.h"
#include "argument/link_key.h"
#include "pg/strings.h"
#include "stored/incremental/changes/index_need.h"
#include "stored/incremental/measures/concerned_facts.h"
#include "stored/incremental/nodes/derived_nodes.h"

KeyLookup *
facts_by_key(const Measure *measure, const List *key)
{
	KeyLookup *lookup = palloc(sizeof(KeyLookup));

	*lookup = (KeyLookup){measure->facts, key, measure->fact_filter};
	return lookup;
}

KeyLookup *
facts_by_link(const Measure *measure, int nth)
{
	const List *link = list_nth(measure->links, nth);
	const List *link_to = list_nth(measure->link_to, nth);
	int array_part = link_array_part(link, link_to);
	KeyLookup *lookup = facts_by_key(measure, link_elements(link, link_to));

	if (array_part != NO_ARRAY)
	{
		lookup->array = list_nth(link, array_part);
		lookup->array_part = array_part;
	}
	return lookup;
}

static bool
takes_snapshots(const Measure *measure)
{
	return measure->timing != NULL && measure->timing->rules.over_time == OVER_LATEST;
}

/*
 * The rows of one fact_id, or of one distinct value, count as one fact with all their links. Those
 * of one key of latest_per replace each other, and hold all of a fact_id's that count together.
 */
static List *
lookups_of_companions(const Measure *measure)
{
	List *lookups = NIL;

	if (takes_snapshots(measure))
		return measure->timing->latest_per
				   ? list_make1(facts_by_key(measure, measure->timing->latest_per))
				   : NIL;
	if (measure->fact_id != NIL)
		lookups = lappend(lookups, facts_by_key(measure, measure->fact_id));
	if (aggregate_info(measure->aggregate)->is_distinct)
		lookups = lappend(lookups, facts_by_key(measure, list_make1(measure->value)));
	return lookups;
}

bool
facts_have_one_node(const Shape *shape, const Measure *measure)
{
	return measure->fact_id == NIL && list_length(measure->links) == 1 &&
		   facts_by_link(measure, 0)->array == NULL && link_names_id(shape, measure, 0);
}

/* With one link to the id, a fact that names a new node and has not changed was unplaced. */
static bool
links_may_have_facts(const Shape *shape, const MeasureFinding *finding, ChangedLinks links)
{
	if (links.count == 0)
		return false;
	return !links.are_all_new || finding->unplaced.facts > 0 ||
		   finding->measure->other_side != NULL || !facts_have_one_node(shape, finding->measure);
}

/* `keys` is a FROM item without an alias. */
static char *
found_rows_sql(const KeyLookup *lookup, const TableChanges *table, const char *keys)
{
	return key_lookup_each(lookup, row_versions_columns(table), keys);
}

static char *
rows_where_sql(const Measure *measure, const TableChanges *table, const char *condition)
{
	return psprintf("SELECT %s FROM %s WHERE %s", row_versions_columns(table), measure->facts->from,
					condition);
}

static const char *
time_sql(const Measure *measure)
{
	return guarded_unless_column_sql(measure->timing->fact_time, measure->fact_filter);
}

/*
 * The rows that share snapshots with the seeds, a FROM item, and that no lookup by key finds. If
 * there is no key, they are all from the last snapshot before the seeds' periods on.
 */
static char *
keyless_snapshots_condition(const Measure *measure, const char *seeds)
{
	const char *filter = measure->fact_filter ? measure->fact_filter->sql : "true";
	List *tests = NIL;
	const char *start;
	ListCell *cell;

	foreach (cell, measure->timing->latest_per)
		tests =
			lappend(tests, psprintf("%s IS NULL",
									guarded_unless_column_sql(lfirst(cell), measure->fact_filter)));
	if (tests != NIL)
		return psprintf("(%1$s) AND EXISTS (SELECT FROM %2$s WHERE %3$s AND (%1$s))",
						join_strings(tests, " OR "), seeds, filter);

	start = psprintf("(SELECT pg_catalog.min(%s) FROM %s WHERE %s)", measure->timing->period->sql,
					 seeds, filter);
	return psprintf("%1$s OPERATOR(pg_catalog.>=) COALESCE((SELECT pg_catalog.max(%1$s) FROM %2$s "
					"WHERE %3$s AND %1$s OPERATOR(pg_catalog.<) %4$s), %4$s)",
					time_sql(measure), measure->facts->from, filter, start);
}

/* `linked` has queries for the rows that are concerned beside the changed ones. */
static char *
concerned_rows_sql(const Measure *measure, const TableChanges *table, const List *linked,
				   const List *by_companion)
{
	const char *seeds = psprintf(
		"(SELECT *, NULL::pg_catalog.oid AS hierroll_table, "
		"NULL::pg_catalog.tid AS hierroll_row FROM %s%s) %s",
		table->rows->name, linked ? " UNION ALL TABLE hierroll_linked" : "", measure->facts->alias);
	List *found = linked ? list_make1("TABLE hierroll_linked") : NIL;
	ListCell *cell;

	foreach (cell, by_companion)
	{
		const KeyLookup *lookup = lfirst(cell);

		found = lappend(found, found_rows_sql(lookup, table,
											  psprintf("(SELECT DISTINCT %s FROM %s%s)",
													   collated_key_sql(lookup->key), seeds,
													   where_clause(measure->fact_filter))));
	}
	if (takes_snapshots(measure))
		found = lappend(
			found, rows_where_sql(measure, table, keyless_snapshots_condition(measure, seeds)));
	return psprintf(
		"%s %s",
		linked ? psprintf("WITH hierroll_linked AS (%s)", join_strings(linked, " UNION ALL ")) : "",
		join_strings(found, " UNION ALL "));
}

static List *
lookups_by_link(const Measure *measure)
{
	List *lookups = NIL;

	for (; measure != NULL; measure = measure->other_side)
		for (int nth = 0; nth < list_length(measure->links); nth++)
			lookups = lappend(lookups, facts_by_link(measure, nth));
	return lookups;
}

static ConcernedFacts
facts_of(RowVersions versions)
{
	const RowStore *const *rows = versions.rows;

	return (ConcernedFacts){NULL, versions,
							psprintf("(TABLE %s UNION ALL TABLE %s)", rows[VERSION_BEFORE]->name,
									 rows[VERSION_NOW]->name),
							rowstore_count(rows[VERSION_BEFORE]) +
								rowstore_count(rows[VERSION_NOW])};
}

ConcernedFacts
concerned_facts_find(Changes *changes, const Shape *shape, const MeasureFinding *finding,
					 ChangedLinks links, PeriodRange new_periods)
{
	const Measure *measure = finding->measure;
	TableChanges *table = changes_of(changes, WATCH_FACTS, measure->facts);
	List *by_link = links_may_have_facts(shape, finding, links) ? lookups_by_link(measure) : NIL;
	List *by_companion = lookups_of_companions(measure);
	List *linked = NIL;
	List *unheeded = NIL;
	const char *obstacle;
	bool is_small;
	ListCell *cell;

	foreach (cell, by_link)
		linked = lappend(
			linked,
			found_rows_sql(lfirst(cell), table,
						   ((RowStore *) list_nth(links.keys, foreach_current_index(cell)))->name));
	if (period_count(new_periods) > 0)
		linked = lappend(
			linked,
			rows_where_sql(measure, table,
						   timing_in_periods_sql(measure->timing, time_sql(measure), new_periods)));
	if (linked == NIL &&
		(rowstore_count(table->rows) == 0 || (by_companion == NIL && !takes_snapshots(measure))))
		return facts_of(row_versions_of_changes(changes, table));

	is_small = source_is_small(measure->facts);
	obstacle = lookups_obstacle(list_concat_copy(by_link, by_companion),
								is_small ? &unheeded : &changes->missing_indexes);
	if (obstacle == NULL)
	{
		RowVersions versions = row_versions_read(
			changes, table, concerned_rows_sql(measure, table, linked, by_companion));

		if (row_versions_are_whole(versions))
			return facts_of(versions);
		obstacle = TOO_MANY_CHANGES;
	}
	if (is_small)
		return facts_of(row_versions_read_all(changes, table, measure->facts));
	return (ConcernedFacts){obstacle};
}

Measure *
measure_over_rows(const Changes *changes, const Measure *measure, const RowStore *rows,
				  Period through)
{
	Measure *copy = memcpy(palloc(sizeof(Measure)), measure, sizeof(Measure));

	copy->facts = scope_over(measure->facts, rows->name, &changes->inputs);
	if (has_periods(measure->timing))
	{
		copy->timing = memcpy(palloc(sizeof(Timing)), measure->timing, sizeof(Timing));
		copy->timing->last_period = through;
	}
	return copy;
}
