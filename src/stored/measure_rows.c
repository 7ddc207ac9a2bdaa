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
#include "stored/node_rows.h"

/* What is known of a series while its table is read. */
typedef struct Matching
{
	const Series *series;
	bool *is_stored;		/* without groups: for each node */
	Tuplesortstate *sorted; /* with groups: the stored rows, by group */
} Matching;

typedef struct TableReader
{
	const Hierarchy *hierarchy;
	Difference *table;
	bool complete;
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

Series *
series_create(Measure *measure, Difference *table, const char *type, const char *unit)
{
	Series *series = palloc(sizeof(Series));

	*series = (Series){.measure = measure,
					   .table = table,
					   .type = type,
					   .type_text = CStringGetTextDatum(type),
					   .unit = {unit ? CStringGetTextDatum(unit) : (Datum) 0, unit == NULL}};
	return series;
}

void
series_fill_row(const Series *series, Datum node_id, const RollupRow *row)
{
	TableRow fresh = series->table->fresh;

	fresh.values[SUMMARY_COLUMN_NODE_ID] = node_id;
	fresh.values[SUMMARY_COLUMN_TYPE] = series->type_text;
	fresh.values[SUMMARY_COLUMN_UNIT] = series->unit.value;
	fresh.nulls[SUMMARY_COLUMN_UNIT] = series->unit.isnull;
	memcpy(fresh.values + SUMMARY_COLUMN_FIRST_VALUE, row->values, sizeof(row->values));
	memcpy(fresh.nulls + SUMMARY_COLUMN_FIRST_VALUE, row->nulls, sizeof(row->nulls));
}

static void
fill_node(const TableReader *reader, const Series *series, int32 node)
{
	RollupRow row;

	rollup_row_of(series->rollup, node, &row);
	series_fill_row(series, hierarchy_id(reader->hierarchy, node), &row);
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
sort_stored_row(const TableReader *reader, const Matching *matching, TableRow stored, int32 node)
{
	TupleTableSlot *numbered = reader->numbered;
	int width = reader->table->row_type->natts;
	int32 group =
		rollup_find_group(matching->series->rollup, stored.values + SUMMARY_COLUMN_FIRST_GROUP,
						  stored.nulls + SUMMARY_COLUMN_FIRST_GROUP);

	if (group < 0)
	{
		difference_remove(reader->table, stored);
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
match_stored_row(const TableReader *reader, const Matching *matching, TableRow stored)
{
	int32 node = stored_row_node(reader->hierarchy, stored);

	if (node == NO_NODE || (matching->is_stored != NULL && matching->is_stored[node]))
		difference_remove(reader->table, stored);
	else if (matching->sorted != NULL)
		sort_stored_row(reader, matching, stored, node);
	else
	{
		matching->is_stored[node] = true;
		fill_node(reader, matching->series, node);
		difference_compare(reader->table, stored);
	}
}

static void
read_stored_row(TupleTableSlot *slot, void *argument)
{
	const TableReader *reader = argument;
	TableRow stored = table_row_at(slot, 0);
	MemoryContext caller = MemoryContextSwitchTo(reader->row_context);
	const Matching *matching = find_matching(reader, stored);

	if (matching != NULL)
		match_stored_row(reader, matching, stored);
	else if (reader->complete)
		difference_remove(reader->table, stored);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(reader->row_context);
}

static void
add_missing_nodes(const TableReader *reader, const Matching *matching)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->row_context);

	for (int32 node = 0; node < reader->hierarchy->forest->count; node++)
	{
		progress_step("building summary rows", node);
		if (matching->is_stored[node])
			continue;
		fill_node(reader, matching->series, node);
		difference_add(reader->table);
		MemoryContextReset(reader->row_context);
	}
	MemoryContextSwitchTo(caller);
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
take_group_row(const TableReader *reader, const Series *series, GroupRows *group, int32 node)
{
	int32 position = group->waiting[node] - 1;

	if (position < 0)
		return false;
	group->waiting[node] = 0;
	series_fill_row(series, hierarchy_id(reader->hierarchy, node), &group->rows[position]);
	return true;
}

/* Deals with the stored rows of groups up to `number`, and with the fresh rows of that group. */
static void
merge_group(const TableReader *reader, const Matching *matching, TupleTableSlot *stored,
			GroupRows *group, int32 number)
{
	int width = reader->table->row_type->natts;

	for (; !TupIsNull(stored) && DatumGetInt32(stored->tts_values[width]) <= number;
		 next_stored_row(matching, stored))
	{
		if (DatumGetInt32(stored->tts_values[width]) == number &&
			take_group_row(reader, matching->series, group,
						   DatumGetInt32(stored->tts_values[width + 1])))
			difference_compare(reader->table, table_row_at(stored, 0));
		else
			difference_remove(reader->table, table_row_at(stored, 0));
	}
	for (int32 i = 0; i < group->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (take_group_row(reader, matching->series, group, group->rows[i].node))
			difference_add(reader->table);
	}
	group->count = 0;
}

/* Moves a row's values to the spare context, which then takes over from the current one. */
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
	Rollup *rollup = matching->series->rollup;
	TableRow fresh = reader->table->fresh;
	TupleTableSlot *stored =
		MakeSingleTupleTableSlot(reader->numbered->tts_tupleDescriptor, &TTSOpsMinimalTuple);
	GroupRows group = {.rows = new_array(RollupRow, 1),
					   .capacity = 1,
					   .waiting = new_zeroed_array(int32, reader->hierarchy->forest->count)};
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

		for (; more && row.group == number; more = rollup_next(rollup, &row))
		{
			progress_step("comparing grouped rows", rows++);
			job_check_memory_often(rows);
			reserve_array(group.rows, group.capacity, group.count + 1);
			group.rows[group.count] = row;
			group.waiting[row.node] = ++group.count;
		}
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
	if (series->measure->groups == NIL)
		matching->is_stored = new_zeroed_array(bool, reader->hierarchy->forest->count);
	else
		matching->sorted =
			tuplesort_begin_heap(columns, 1, &group, &order, &collation, &nulls_first,
								 job_work_mem() / 4, NULL, TUPLESORT_NONE);
	return matching;
}

void
measure_rows_compare(const Hierarchy *hierarchy, Difference *table, const List *all_series,
					 bool complete)
{
	TableReader reader = {.hierarchy = hierarchy,
						  .table = table,
						  .complete = complete,
						  .numbered = create_numbered_slot(table->row_type),
						  .row_context = AllocSetContextCreate(CurrentMemoryContext, "hierroll row",
															   ALLOCSET_DEFAULT_SIZES)};
	ListCell *cell;

	foreach (cell, all_series)
		if (((Series *) lfirst(cell))->table == table)
			reader.matchings = lappend(reader.matchings, begin_matching(&reader, lfirst(cell)));

	query_read(difference_select(table), NULL, "comparing summary rows", read_stored_row, &reader);
	foreach (cell, reader.matchings)
		if (((Matching *) lfirst(cell))->sorted != NULL)
			merge_groups(&reader, lfirst(cell));
		else
			add_missing_nodes(&reader, lfirst(cell));
	MemoryContextDelete(reader.row_context);
}
