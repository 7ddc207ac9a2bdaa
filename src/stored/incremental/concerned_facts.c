/* Looks the facts up by the user's indexes, or takes all of a small table. */
#include "postgres.h"

#include "argument/key_sql.h"
#include "argument/link_key.h"
#include "pg/strings.h"
#include "stored/incremental/concerned_facts.h"
#include "stored/incremental/derived_nodes.h"
#include "stored/incremental/index_need.h"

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

/* The rows of one fact_id, or of one distinct value, count as one fact with all their links. */
static List *
lookups_of_companions(const Measure *measure)
{
	List *lookups = NIL;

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
		   !facts_have_one_node(shape, finding->measure);
}

/* `keys` is a FROM item without an alias. */
static char *
found_rows_sql(const KeyLookup *lookup, const TableChanges *table, const char *keys)
{
	return key_lookup_each(lookup, row_versions_columns(table), keys);
}

static char *
concerned_rows_sql(const Measure *measure, const TableChanges *table, const List *by_link,
				   ChangedLinks links, const List *by_companion)
{
	const char *changed = psprintf("SELECT *, NULL::pg_catalog.oid AS hierroll_table, "
								   "NULL::pg_catalog.tid AS hierroll_row FROM %s",
								   table->rows->name);
	List *linked = NIL;
	List *found = by_link ? list_make1("TABLE hierroll_linked") : NIL;
	ListCell *cell;

	foreach (cell, by_link)
		linked = lappend(
			linked,
			found_rows_sql(lfirst(cell), table,
						   ((RowStore *) list_nth(links.keys, foreach_current_index(cell)))->name));
	foreach (cell, by_companion)
	{
		const KeyLookup *lookup = lfirst(cell);

		found = lappend(
			found,
			found_rows_sql(lookup, table,
						   psprintf("(SELECT DISTINCT %s FROM (%s%s) %s%s)",
									collated_key_sql(lookup->key), changed,
									by_link ? " UNION ALL TABLE hierroll_linked" : "",
									measure->facts->alias, where_clause(measure->fact_filter))));
	}
	return psprintf(
		"%s %s",
		linked ? psprintf("WITH hierroll_linked AS (%s)", join_strings(linked, " UNION ALL ")) : "",
		join_strings(found, " UNION ALL "));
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
					 ChangedLinks links)
{
	const Measure *measure = finding->measure;
	TableChanges *table = changes_of(changes, WATCH_FACTS, measure->facts);
	List *by_link = NIL;
	List *by_companion = NIL;
	List *unheeded = NIL;
	const char *obstacle;
	bool is_small;

	if (links_may_have_facts(shape, finding, links))
		for (int nth = 0; nth < list_length(measure->links); nth++)
			by_link = lappend(by_link, facts_by_link(measure, nth));
	if (by_link != NIL || rowstore_count(table->rows) > 0)
		by_companion = lookups_of_companions(measure);
	if (by_link == NIL && by_companion == NIL)
		return facts_of(row_versions_of_changes(changes, table));

	is_small = source_is_small(measure->facts);
	obstacle = lookups_obstacle(list_concat_copy(by_link, by_companion),
								is_small ? &unheeded : &changes->missing_indexes);
	if (obstacle == NULL)
	{
		RowVersions versions = row_versions_read(
			changes, table, concerned_rows_sql(measure, table, by_link, links, by_companion));

		if (row_versions_are_whole(versions))
			return facts_of(versions);
		obstacle = TOO_MANY_CHANGES;
	}
	if (is_small)
		return facts_of(row_versions_read_all(changes, table, measure->facts));
	return (ConcernedFacts){obstacle};
}

Measure *
measure_over_rows(const Changes *changes, const Measure *measure, const RowStore *rows)
{
	Measure *copy = memcpy(palloc(sizeof(Measure)), measure, sizeof(Measure));

	copy->facts = scope_over(measure->facts, rows->name, &changes->inputs);
	return copy;
}
