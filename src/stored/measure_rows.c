/*
 * Compares a table of measures with their rollups. A series without groups has a row for each node,
 * and is matched by node. One with groups is merged with its stored rows, a group at a time.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/quote.h"
#include "stored/group_match.h"
#include "stored/group_merge.h"
#include "stored/measure_rows.h"
#include "stored/node_match.h"

/* The comparison of one series with its stored rows. */
typedef struct Matching
{
	const Series *series;
	Rollup *rollup;
	const Hierarchy *hierarchy;
	Difference *difference;
	NodeMatch *by_node;	  /* without groups */
	GroupMerge *by_group; /* with groups */
} Matching;

/* One pass over a table, which deals its rows out to the series that share it. */
typedef struct TableReader
{
	const FullTotals *totals;
	Difference *difference;
	List *matchings;
	const Matching *last; /* which is likely to have the next row too */
	MemoryContext row_context;
} TableReader;

void
series_fill_row(const Series *series, Datum node_id, const RollupRow *row, TableRow fresh)
{
	fresh.values[SUMMARY_COLUMN_NODE_ID] = node_id;
	fresh.values[SUMMARY_COLUMN_TYPE] = series->type_text;
	fresh.values[SUMMARY_COLUMN_UNIT] = series->unit.value;
	fresh.nulls[SUMMARY_COLUMN_UNIT] = series->unit.isnull;
	memcpy(fresh.values + SUMMARY_COLUMN_FIRST_VALUE, row->values, sizeof(row->values));
	memcpy(fresh.nulls + SUMMARY_COLUMN_FIRST_VALUE, row->nulls, sizeof(row->nulls));
}

char *
series_row_query(const Series *series, const char *node_id, const List *groups)
{
	const List *columns = series->table->columns;
	const char *same_node =
		quote_equality("stored.node_id", node_id, ((OwnedColumn *) linitial(columns))->type);
	const char *same_measure =
		psprintf("stored.measure_type OPERATOR(pg_catalog.=) %s", quote_literal_cstr(series->type));

	return group_match_query(stored_rows_select(series->table), same_node, same_measure,
							 list_copy_tail(columns, SUMMARY_COLUMN_FIRST_GROUP), groups);
}

static void
fill_node(int32 node, void *argument)
{
	const Matching *matching = argument;
	RollupRow row;

	rollup_row_of(matching->rollup, node, &row);
	series_fill_row(matching->series, hierarchy_id(matching->hierarchy, node), &row,
					matching->difference->fresh);
}

static void
compare_by_node(const Matching *matching, TableRow stored)
{
	int32 node = node_match_row(matching->by_node, stored);

	if (node == NO_NODE)
		return;
	fill_node(node, unconstify(Matching *, matching));
	difference_compare(matching->difference, stored);
}

static inline bool
is_of_series(TableRow stored, const Series *series)
{
	return !stored.nulls[SUMMARY_COLUMN_TYPE] &&
		   images_are_equal(stored.values[SUMMARY_COLUMN_TYPE], series->type_text,
							(ImageType){.length = -1});
}

static const Matching *
find_matching(TableReader *reader, TableRow stored)
{
	ListCell *cell;

	if (reader->last != NULL && is_of_series(stored, reader->last->series))
		return reader->last;
	foreach (cell, reader->matchings)
		if (is_of_series(stored, ((Matching *) lfirst(cell))->series))
			return reader->last = lfirst(cell);
	return NULL;
}

static void
read_stored_row(TupleTableSlot *slot, void *argument)
{
	TableReader *reader = argument;
	TableRow stored = table_row_at(slot, 0);
	MemoryContext caller = MemoryContextSwitchTo(reader->row_context);
	const Matching *matching = find_matching(reader, stored);

	if (matching != NULL && matching->by_node != NULL)
		compare_by_node(matching, stored);
	else if (matching != NULL)
		group_merge_row(matching->by_group, stored);
	else if (reader->totals->plan->has_all_measures)
		difference_remove(reader->difference, stored);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(reader->row_context);
}

static Matching *
begin_matching(const FullTotals *totals, const Series *series, Difference *difference)
{
	Matching *matching = palloc(sizeof(Matching));

	*matching = (Matching){series, totals_rollup(totals, series), totals->hierarchy, difference};
	if (series->measure->groups == NIL)
		matching->by_node = node_match_begin(totals->hierarchy, difference, fill_node, matching);
	else
		matching->by_group = group_merge_begin(totals, series, difference);
	return matching;
}

void
measure_rows_compare(const FullTotals *totals, Difference *difference)
{
	MemoryContext caller = MemoryContextSwitchTo(difference->context);
	TableReader reader = {.totals = totals,
						  .difference = difference,
						  .row_context = AllocSetContextCreate(CurrentMemoryContext, "hierroll row",
															   ALLOCSET_DEFAULT_SIZES)};
	ListCell *cell;

	foreach (cell, totals->plan->series)
		if (((Series *) lfirst(cell))->table == difference->table)
			reader.matchings =
				lappend(reader.matchings, begin_matching(totals, lfirst(cell), difference));

	stored_rows_read(difference, "comparing summary rows", read_stored_row, &reader);
	foreach (cell, reader.matchings)
	{
		const Matching *matching = lfirst(cell);

		if (matching->by_node != NULL)
			node_match_finish(matching->by_node, "building summary rows");
		else
			group_merge_finish(matching->by_group);
	}
	MemoryContextSwitchTo(caller);
}
