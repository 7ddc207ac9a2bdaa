/* Reads the numbers that the node table holds, and has those mended that no longer fit. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/quote.h"
#include "registry/give_way.h"
#include "stored/branch_range.h"
#include "stored/gaps.h"
#include "stored/node_match.h"
#include "stored/node_numbers.h"
#include "stored/sort_order.h"

#define MAX_NUMBER_COLUMNS 3

struct NodeNumbers
{
	const Hierarchy *hierarchy;
	int count;
	int positions[MAX_NUMBER_COLUMNS]; /* among the table's columns */
	int64 *values[MAX_NUMBER_COLUMNS]; /* by node */
	List *names;
	MemoryContext row_context;
};

/* Returns NULL if the table has no such column. */
static int64 *
add_number_column(NodeNumbers *numbers, const StoredTable *table, const char *name)
{
	int position = position_standing_for(table->columns, name);

	if (position < 0)
		return NULL;
	numbers->names = lappend(numbers->names,
							 pstrdup(((OwnedColumn *) list_nth(table->columns, position))->name));
	numbers->positions[numbers->count] = position;
	return numbers->values[numbers->count++] =
			   new_zeroed_array(int64, numbers->hierarchy->forest->count);
}

static void
keep_stored_numbers(TupleTableSlot *row, void *argument)
{
	NodeNumbers *numbers = argument;
	MemoryContext caller = MemoryContextSwitchTo(numbers->row_context);
	int32 node = stored_row_node(numbers->hierarchy, table_row_at(row, 0));

	for (int i = 0; i < numbers->count && node != NO_NODE; i++)
	{
		int64 number = row->tts_isnull[1 + i] ? NO_NUMBER : DatumGetInt64(row->tts_values[1 + i]);

		if (number > 0 && number < NUMBER_LIMIT)
			numbers->values[i][node] = number;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(numbers->row_context);
}

NodeNumbers *
node_numbers_make(const Hierarchy *hierarchy, const StoredTable *table)
{
	NodeNumbers *numbers = palloc0(sizeof(NodeNumbers));
	int64 *sort_order;
	int64 *starts;
	int64 *ends;

	numbers->hierarchy = hierarchy;
	sort_order = add_number_column(numbers, table, SORT_ORDER_COLUMN);
	starts = add_number_column(numbers, table, BRANCH_START_COLUMN);
	ends = add_number_column(numbers, table, BRANCH_END_COLUMN);
	if (numbers->count == 0)
		return numbers;

	numbers->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	query_read(psprintf("SELECT node_id, %s FROM ONLY %s", quote_columns(numbers->names),
						quote_relation(table->relid)),
			   NULL, "reading the stored numbers", keep_stored_numbers, numbers);
	MemoryContextDelete(numbers->row_context);

	if (sort_order != NULL)
		sort_order_mend(hierarchy->forest, sort_order);
	if (starts != NULL && ends != NULL)
		branch_ranges_mend(hierarchy->forest, starts, ends);
	return numbers;
}

void
node_numbers_fill(const NodeNumbers *numbers, int32 node, TableRow row)
{
	for (int i = 0; i < numbers->count; i++)
	{
		row.values[numbers->positions[i]] = Int64GetDatum(numbers->values[i][node]);
		row.nulls[numbers->positions[i]] = false;
	}
}
