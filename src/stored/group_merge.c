/*
 * A rollup gives its rows group by group, so the stored ones are put in that order first. Within a
 * group, a fresh row waits in memory only if its stored row comes later than it should.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/memory.h"
#include "pg/progress.h"
#include "stored/group_merge.h"
#include "stored/group_sort.h"
#include "stored/measure_rows.h"
#include "stored/node_match.h"

/* The values of rows that are done with are freed once there are this many. */
#define ROWS_PER_RESET 64

struct GroupMerge
{
	const Series *series;
	Rollup *rollup;
	const Hierarchy *hierarchy;
	Difference *difference;
	GroupSort *stored; /* NULL until there is a row */

	/* The group of the last stored row, or -1; and its values. */
	int32 last_group;
	TableRow last_values;

	RollupRow next; /* its group is NO_MORE_GROUPS at the end */
	uint64 rows;
	uint64 rows_at_reset;
	MemoryContext spare; /* takes turns with the current context */

	/* The fresh rows of this group that were passed over. */
	RollupRow *passed;
	Size passed_capacity;
	int32 passed_count;
	int32 *waiting; /* for each node, 1 + its position there until it is matched, else 0 */
};

GroupMerge *
group_merge_begin(const FullTotals *totals, const Series *series, Difference *difference)
{
	GroupMerge *merge = palloc(sizeof(GroupMerge));
	int groups = list_length(series->measure->groups);

	*merge = (GroupMerge){series,
						  totals_rollup(totals, series),
						  totals->hierarchy,
						  difference,
						  .last_group = -1,
						  .last_values = {new_array(Datum, groups), new_array(bool, groups)}};
	return merge;
}

static bool
is_of_last_group(const GroupMerge *merge, TableRow groups)
{
	return merge->last_group >= 0 &&
		   rows_are_equal(groups, merge->last_values,
						  merge->difference->types + SUMMARY_COLUMN_FIRST_GROUP,
						  list_length(merge->series->measure->groups));
}

/* Returns -1 if the rollup has no such group. */
static int32
find_group(GroupMerge *merge, TableRow stored)
{
	TableRow groups = {stored.values + SUMMARY_COLUMN_FIRST_GROUP,
					   stored.nulls + SUMMARY_COLUMN_FIRST_GROUP};

	if (is_of_last_group(merge, groups))
		return merge->last_group;
	merge->last_group = rollup_find_group(merge->rollup, groups.values, groups.nulls);
	if (merge->last_group >= 0)
		rollup_group_values(merge->rollup, merge->last_group, merge->last_values.values,
							merge->last_values.nulls);
	return merge->last_group;
}

void
group_merge_row(GroupMerge *merge, TableRow stored)
{
	int32 group = find_group(merge, stored);

	if (group < 0)
	{
		difference_remove(merge->difference, stored);
		return;
	}
	if (merge->stored == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(merge));

		merge->stored = group_sort_begin(merge->difference);
		MemoryContextSwitchTo(caller);
	}
	group_sort_add(merge->stored, stored, group);
}

static void
fill_row(const GroupMerge *merge, const RollupRow *row)
{
	series_fill_row(merge->series, hierarchy_id(merge->hierarchy, row->node), row,
					merge->difference->fresh);
}

static void
advance(GroupMerge *merge)
{
	progress_step("comparing grouped rows", merge->rows++);
	if (merge->passed_count == 0 && merge->rows - merge->rows_at_reset >= ROWS_PER_RESET)
	{
		MemoryContextReset(CurrentMemoryContext);
		merge->rows_at_reset = merge->rows;
	}
	if (!rollup_next(merge->rollup, &merge->next))
		merge->next.group = NO_MORE_GROUPS;
}

static void
pass_over_next(GroupMerge *merge)
{
	job_check_memory_often(merge->rows);
	reserve_array(merge->passed, merge->passed_capacity, merge->passed_count + 1);
	Assert(merge->waiting[merge->next.node] == 0);
	merge->passed[merge->passed_count] = merge->next;
	merge->waiting[merge->next.node] = ++merge->passed_count;
	advance(merge);
}

/* Takes the node's row out of those that wait, into the table's fresh row. */
static bool
take_waiting_row(const GroupMerge *merge, int32 node)
{
	int32 position = merge->waiting[node] - 1;

	if (position < 0)
		return false;
	merge->waiting[node] = 0;
	fill_row(merge, &merge->passed[position]);
	return true;
}

static bool
is_for_next(const GroupMerge *merge, TableRow stored, int32 group)
{
	return merge->next.group == group && !stored.nulls[SUMMARY_COLUMN_NODE_ID] &&
		   images_are_equal(stored.values[SUMMARY_COLUMN_NODE_ID],
							hierarchy_id(merge->hierarchy, merge->next.node),
							merge->difference->types[SUMMARY_COLUMN_NODE_ID]);
}

static void
match_stored_row(GroupMerge *merge, TableRow stored, int32 group)
{
	int32 node;

	if (is_for_next(merge, stored, group))
	{
		fill_row(merge, &merge->next);
		difference_compare(merge->difference, stored);
		advance(merge);
		return;
	}
	node = stored_row_node(merge->hierarchy, stored);
	while (node != NO_NODE && merge->waiting[node] == 0 && merge->next.group == group)
		pass_over_next(merge);
	if (node != NO_NODE && take_waiting_row(merge, node))
		difference_compare(merge->difference, stored);
	else
		difference_remove(merge->difference, stored);
}

/* Frees the values of the rows that were passed over. Those of the next row move to the spare. */
static void
forget_passed_rows(GroupMerge *merge)
{
	RollupRow *next = &merge->next;

	merge->passed_count = 0;
	merge->spare = MemoryContextSwitchTo(merge->spare);
	for (int set = 0; set < FACT_SETS; set++)
		if (next->group != NO_MORE_GROUPS && !next->nulls[set])
			next->values[set] = datumCopy(next->values[set], false, -1);
	MemoryContextReset(merge->spare);
}

/* Adds the group's fresh rows that no stored row has matched. */
static void
add_rest_of_group(GroupMerge *merge, int32 group)
{
	for (int32 i = 0; i < merge->passed_count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (take_waiting_row(merge, merge->passed[i].node))
			difference_add(merge->difference);
	}
	if (merge->passed_count > 0)
		forget_passed_rows(merge);
	while (merge->next.group == group)
	{
		fill_row(merge, &merge->next);
		difference_add(merge->difference);
		advance(merge);
	}
}

static MemoryContext
create_values_context(void)
{
	return AllocSetContextCreate(CurrentMemoryContext, "hierroll rows", ALLOCSET_DEFAULT_SIZES);
}

static void
merge_groups(void *argument)
{
	GroupMerge *merge = argument;
	TableRow fresh = merge->difference->fresh;
	TableRow stored = {0};
	int32 stored_group = merge->stored ? group_sort_next(merge->stored, &stored) : NO_MORE_GROUPS;
	MemoryContext caller;

	merge->spare = create_values_context();
	caller = MemoryContextSwitchTo(create_values_context());
	advance(merge);
	while (stored_group != NO_MORE_GROUPS || merge->next.group != NO_MORE_GROUPS)
	{
		int32 group = Min(stored_group, merge->next.group);

		rollup_group_values(merge->rollup, group, fresh.values + SUMMARY_COLUMN_FIRST_GROUP,
							fresh.nulls + SUMMARY_COLUMN_FIRST_GROUP);
		for (; stored_group == group; stored_group = group_sort_next(merge->stored, &stored))
			match_stored_row(merge, stored, group);
		add_rest_of_group(merge, group);
	}
	MemoryContextDelete(MemoryContextSwitchTo(caller));
	MemoryContextDelete(merge->spare);
}

void
group_merge_finish(GroupMerge *merge)
{
	if (merge->stored == NULL)
	{
		difference_postpone(merge->difference, merge_groups, merge);
		return;
	}
	merge->passed = new_array(RollupRow, 1);
	merge->passed_capacity = 1;
	merge->waiting = new_zeroed_array(int32, merge->hierarchy->forest->count);
	group_sort_perform(merge->stored);
	merge_groups(merge);
	group_sort_end(merge->stored);
	pfree(merge->passed);
	pfree(merge->waiting);
}
