/*
 * Compares a table of measures with their rollups. A series without groups has a row for each node,
 * and is matched by node. One with groups is merged with its stored rows, a group at a time.
 */
#include "postgres.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "pg/memory.h"
#include "pg/progress.h"
#include "stored/measure_rows.h"
#include "stored/node_match.h"

/* The comparison of one series with its stored rows. */
typedef struct Matching
{
	const Series *series;
	Rollup *rollup;
	const Hierarchy *hierarchy;
	Difference *difference;
	NodeMatch *by_node;		/* without groups */
	Tuplesortstate *sorted; /* with groups: the stored rows, by group */
} Matching;

/* One pass over a table, which deals its rows out to the series that share it. */
typedef struct TableReader
{
	const FullTotals *totals;
	Difference *difference;
	List *matchings;
	TupleTableSlot *numbered; /* a stored row, and then its group and node */
	MemoryContext row_context;
} TableReader;

/* The fresh rows of one group. */
typedef struct GroupRows
{
	RollupRow *rows;
	Size capacity;
	int32 count;
	int32 *waiting; /* for each node, 1 + the position of its row until that is matched, else 0 */
} GroupRows;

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

static void
fill_row(const Matching *matching, const RollupRow *row, int32 node)
{
	series_fill_row(matching->series, hierarchy_id(matching->hierarchy, node), row,
					matching->difference->fresh);
}

static void
fill_node(int32 node, void *argument)
{
	const Matching *matching = argument;
	RollupRow row;

	rollup_row_of(matching->rollup, node, &row);
	fill_row(matching, &row, node);
}

static Matching *
find_matching(const TableReader *reader, TableRow stored)
{
	ListCell *cell;

	if (stored.nulls[SUMMARY_COLUMN_TYPE])
		return NULL;
	foreach (cell, reader->matchings)
		if (datum_image_eq(((Matching *) lfirst(cell))->series->type_text,
						   stored.values[SUMMARY_COLUMN_TYPE], false, -1))
			return lfirst(cell);
	return NULL;
}

/* A rollup gives its rows group by group, so the stored ones are put in that order first. */
static void
sort_stored_row(const TableReader *reader, const Matching *matching, TableRow stored)
{
	TupleTableSlot *numbered = reader->numbered;
	int width = reader->difference->row_type->natts;
	int32 node = stored_row_node(matching->hierarchy, stored);
	int32 group = -1;

	if (node != NO_NODE)
		group = rollup_find_group(matching->rollup, stored.values + SUMMARY_COLUMN_FIRST_GROUP,
								  stored.nulls + SUMMARY_COLUMN_FIRST_GROUP);
	if (group < 0)
	{
		difference_remove(reader->difference, stored);
		return;
	}
	ExecClearTuple(numbered);
	memcpy(numbered->tts_values, stored.values, width * sizeof(Datum));
	memcpy(numbered->tts_isnull, stored.nulls, width * sizeof(bool));
	numbered->tts_values[width] = Int32GetDatum(group);
	numbered->tts_values[width + 1] = Int32GetDatum(node);
	numbered->tts_isnull[width] = numbered->tts_isnull[width + 1] = false;
	tuplesort_puttupleslot(matching->sorted, ExecStoreVirtualTuple(numbered));
}

static void
read_stored_row(TupleTableSlot *slot, void *argument)
{
	const TableReader *reader = argument;
	TableRow stored = table_row_at(slot, 0);
	MemoryContext caller = MemoryContextSwitchTo(reader->row_context);
	const Matching *matching = find_matching(reader, stored);

	if (matching != NULL && matching->by_node != NULL)
		node_match_row(slot, matching->by_node);
	else if (matching != NULL)
		sort_stored_row(reader, matching, stored);
	else if (reader->totals->plan->has_all_measures)
		difference_remove(reader->difference, stored);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(reader->row_context);
}

static void
next_stored_row(const Matching *matching, TupleTableSlot *slot)
{
	CHECK_FOR_INTERRUPTS();
	if (tuplesort_gettupleslot(matching->sorted, true, false, slot, NULL))
		slot_getallattrs(slot);
}

/* Takes the fresh row of a node out of those waiting, into the table's fresh row. */
static bool
take_group_row(const Matching *matching, GroupRows *group, int32 node)
{
	int32 position = group->waiting[node] - 1;

	if (position < 0)
		return false;
	group->waiting[node] = 0;
	fill_row(matching, &group->rows[position], node);
	return true;
}

/* Deals with the stored rows of groups up to `number`, and with the fresh rows of that group. */
static void
merge_group(const TableReader *reader, const Matching *matching, TupleTableSlot *stored,
			GroupRows *group, int32 number)
{
	int width = reader->difference->row_type->natts;

	while (!TupIsNull(stored) && DatumGetInt32(stored->tts_values[width]) <= number)
	{
		if (DatumGetInt32(stored->tts_values[width]) == number &&
			take_group_row(matching, group, DatumGetInt32(stored->tts_values[width + 1])))
			difference_compare(reader->difference, table_row_at(stored, 0));
		else
			difference_remove(reader->difference, table_row_at(stored, 0));
		next_stored_row(matching, stored);
	}
	for (int32 i = 0; i < group->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (take_group_row(matching, group, group->rows[i].node))
			difference_add(reader->difference);
	}
	group->count = 0;
}

/*
 * We have read one row of the next group. This copies it into the spare context and makes that the
 * current one, so that the finished group's memory can be freed.
 */
static void
keep_only_row(RollupRow *row, MemoryContext *spare)
{
	*spare = MemoryContextSwitchTo(*spare);
	for (int set = 0; set < FACT_SETS; set++)
		if (!row->nulls[set])
			row->values[set] = datumCopy(row->values[set], false, -1);
	MemoryContextReset(*spare);
}

static void
merge_groups(const TableReader *reader, const Matching *matching)
{
	Rollup *rollup = matching->rollup;
	TableRow fresh = reader->difference->fresh;
	TupleTableSlot *stored =
		MakeSingleTupleTableSlot(reader->numbered->tts_tupleDescriptor, &TTSOpsMinimalTuple);
	GroupRows group = {.rows = new_array(RollupRow, 1),
					   .capacity = 1,
					   .waiting = new_zeroed_array(int32, matching->hierarchy->forest->count)};
	MemoryContext spare =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(reader->row_context);
	RollupRow row;
	uint64 rows = 0;
	bool more;

	tuplesort_performsort(matching->sorted);
	next_stored_row(matching, stored);
	more = rollup_next(rollup, &row);
	while (more)
	{
		int32 number = row.group;

		while (more && row.group == number)
		{
			progress_step("comparing grouped rows", rows++);
			job_check_memory_often(rows);
			reserve_array(group.rows, group.capacity, group.count + 1);
			Assert(group.waiting[row.node] == 0);
			group.rows[group.count] = row;
			group.waiting[row.node] = ++group.count;
			more = rollup_next(rollup, &row);
		}
		Assert(!more || row.group > number);
		rollup_group_values(rollup, number, fresh.values + SUMMARY_COLUMN_FIRST_GROUP,
							fresh.nulls + SUMMARY_COLUMN_FIRST_GROUP);
		merge_group(reader, matching, stored, &group, number);
		if (more)
			keep_only_row(&row, &spare);
	}
	merge_group(reader, matching, stored, &group, PG_INT32_MAX);
	tuplesort_end(matching->sorted);
	MemoryContextSwitchTo(caller);
}

static TupleTableSlot *
create_numbered_slot(TupleDesc row_type)
{
	TupleDesc columns = CreateTemplateTupleDesc(row_type->natts + 2);

	for (AttrNumber i = 1; i <= row_type->natts; i++)
		TupleDescCopyEntry(columns, i, row_type, i);
	TupleDescInitEntry(columns, columns->natts - 1, "group", INT4OID, -1, 0);
	TupleDescInitEntry(columns, columns->natts, "node", INT4OID, -1, 0);
	return MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
}

static Matching *
begin_matching(const TableReader *reader, const Series *series)
{
	Matching *matching = palloc0(sizeof(Matching));
	TupleDesc columns = reader->numbered->tts_tupleDescriptor;
	AttrNumber group = columns->natts - 1;
	Oid order = Int4LessOperator;
	Oid collation = InvalidOid;
	bool nulls_first = false;

	matching->series = series;
	matching->rollup = totals_rollup(reader->totals, series);
	matching->hierarchy = reader->totals->hierarchy;
	matching->difference = reader->difference;
	if (series->measure->groups == NIL)
		matching->by_node =
			node_match_begin(matching->hierarchy, matching->difference, fill_node, matching);
	else
		matching->sorted =
			tuplesort_begin_heap(columns, 1, &group, &order, &collation, &nulls_first,
								 job_work_mem() / 4, NULL, TUPLESORT_NONE);
	return matching;
}

void
measure_rows_compare(const FullTotals *totals, Difference *difference)
{
	TableReader reader = {.totals = totals,
						  .difference = difference,
						  .numbered = create_numbered_slot(difference->row_type),
						  .row_context = AllocSetContextCreate(CurrentMemoryContext, "hierroll row",
															   ALLOCSET_DEFAULT_SIZES)};
	ListCell *cell;

	foreach (cell, totals->plan->series)
		if (((Series *) lfirst(cell))->table == difference->table)
			reader.matchings = lappend(reader.matchings, begin_matching(&reader, lfirst(cell)));

	query_read(stored_rows_select(difference->table), NULL, "comparing summary rows",
			   read_stored_row, &reader);
	foreach (cell, reader.matchings)
	{
		const Matching *matching = lfirst(cell);

		if (matching->by_node != NULL)
			node_match_finish(matching->by_node, "building summary rows");
		else
			merge_groups(&reader, matching);
	}
	MemoryContextDelete(reader.row_context);
}
