/* Keeps the numbers that the node table holds, and has those mended that no longer fit. */
#include "postgres.h"

#include "pg/memory.h"
#include "registry/give_way.h"
#include "stored/branch_range.h"
#include "stored/gaps.h"
#include "stored/node_numbers.h"
#include "stored/sort_order.h"

#define MAX_NUMBER_COLUMNS 2

struct NodeNumbers
{
	const Forest *forest;
	int count;
	int positions[MAX_NUMBER_COLUMNS]; /* among the table's columns */
	int64 *values[MAX_NUMBER_COLUMNS]; /* by node */

	/* Each is one of the values, or NULL if the table lacks that column. */
	int64 *sort_order;
	int64 *starts;
	int64 *ends;

	int copy_of_start; /* the position of sort_order in a table that has ranges, or -1 */
};

/* Returns NULL if the table has no such column. */
static int64 *
add_number_column(NodeNumbers *numbers, const StoredTable *table, const char *name)
{
	int position = position_standing_for(table->columns, name);

	if (position < 0)
		return NULL;
	numbers->positions[numbers->count] = position;
	return numbers->values[numbers->count++] = new_zeroed_array(int64, numbers->forest->count);
}

NodeNumbers *
node_numbers_begin(const Forest *forest, const StoredTable *table)
{
	NodeNumbers *numbers = palloc0(sizeof(NodeNumbers));

	numbers->forest = forest;
	numbers->starts = add_number_column(numbers, table, BRANCH_START_COLUMN);
	numbers->ends = add_number_column(numbers, table, BRANCH_END_COLUMN);
	numbers->copy_of_start = -1;
	if (numbers->starts != NULL)
		numbers->copy_of_start = position_standing_for(table->columns, SORT_ORDER_COLUMN);
	else
		numbers->sort_order = add_number_column(numbers, table, SORT_ORDER_COLUMN);
	return numbers;
}

void
node_numbers_take(NodeNumbers *numbers, int32 node, TableRow stored)
{
	for (int i = 0; i < numbers->count; i++)
	{
		int position = numbers->positions[i];
		int64 number = stored.nulls[position] ? NO_NUMBER : DatumGetInt64(stored.values[position]);

		if (number > 0 && number < NUMBER_LIMIT)
			numbers->values[i][node] = number;
	}
}

void
node_numbers_mend(NodeNumbers *numbers, bool *changed)
{
	int32 nodes = numbers->forest->count;
	int64 *before[MAX_NUMBER_COLUMNS];

	for (int i = 0; i < numbers->count; i++)
		before[i] = memcpy(new_array(int64, nodes), numbers->values[i], nodes * sizeof(int64));
	if (numbers->sort_order != NULL)
		sort_order_mend(numbers->forest, numbers->sort_order);
	if (numbers->starts != NULL && numbers->ends != NULL)
		branch_ranges_mend(numbers->forest, numbers->starts, numbers->ends,
						   numbers->copy_of_start >= 0);
	for (int i = 0; i < numbers->count; i++)
	{
		for (int32 node = 0; node < nodes; node++)
			changed[node] |= numbers->values[i][node] != before[i][node];
		pfree(before[i]);
	}
}

void
node_numbers_fill(const NodeNumbers *numbers, int32 node, TableRow row)
{
	for (int i = 0; i < numbers->count; i++)
	{
		row.values[numbers->positions[i]] = Int64GetDatum(numbers->values[i][node]);
		row.nulls[numbers->positions[i]] = false;
	}
	if (numbers->copy_of_start >= 0)
	{
		row.values[numbers->copy_of_start] = Int64GetDatum(numbers->starts[node]);
		row.nulls[numbers->copy_of_start] = false;
	}
}

bool
node_numbers_ranges(NodeNumbers *numbers, int64 **starts, int64 **ends)
{
	*starts = numbers->starts;
	*ends = numbers->ends;
	return numbers->starts != NULL && numbers->ends != NULL;
}
