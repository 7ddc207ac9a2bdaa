/* Looks up the stored row of each node that the region had, and compares it with today's. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/guc.h"
#include "pg/quote.h"
#include "pg/snapshot.h"
#include "stored/incremental/changes/index_need.h"
#include "stored/incremental/nodes/node_delta_write.h"
#include "stored/incremental/nodes/range_placement.h"
#include "stored/node_match.h"
#include "stored/node_rows.h"
#include "stored/totals.h"
#include "stored/write_rows.h"

/* Each try makes room in one more place. */
#define MAX_TRIES 16

typedef struct RegionRows
{
	const RefreshPlan *plan;
	const NodeDelta *delta;
	Difference *difference;
	RowStore *stored; /* TableRows of the earlier version's nodes */
	NodeNumbers *numbers;
	NodeRows *maker;
} RegionRows;

static RowStore *
read_stored_rows(const RefreshPlan *plan, Changes *changes, const RowStore *ids)
{
	const char *same_id =
		quote_equality("stored.node_id", "ids.id", TupleDescAttr(ids->columns, 0)->atttypid);
	GucScope settings = lookups_set_planner();
	RowStore *rows = changes_keep_query(
		changes, psprintf("SELECT found.* FROM %s ids, LATERAL (%s WHERE %s OFFSET 0) found",
						  ids->name, stored_rows_select(plan->node_table), same_id));

	guc_scope_end(settings);
	return rows;
}

/* Takes the stored numbers. Returns false unless each node has a row that spells it alike. */
static bool
take_stored_numbers(const RegionRows *rows)
{
	const HierarchyPair *pair = rows->delta->pair;
	const Hierarchy *before = pair->versions[VERSION_BEFORE];
	TupleTableSlot *slot;

	rowstore_rewind(rows->stored);
	while ((slot = rowstore_next(rows->stored)) != NULL)
	{
		TableRow row = table_row_at(slot, 0);
		int32 node = node_twin(pair, VERSION_BEFORE, stored_row_node(before, row));

		CHECK_FOR_INTERRUPTS();
		if (node != NO_NODE)
			node_numbers_take(rows->numbers, node, row);
	}
	return rowstore_count(rows->stored) == before->forest->count;
}

/* A node that has no child in either version of the region has the children that it had. */
static void
compare_stored_row(const RegionRows *rows, TableRow stored)
{
	const HierarchyPair *pair = rows->delta->pair;
	int32 twin = stored_row_node(pair->versions[VERSION_BEFORE], stored);
	int32 node = node_twin(pair, VERSION_BEFORE, twin);
	TableRow fresh = rows->difference->fresh;

	if (node == NO_NODE)
	{
		difference_remove(rows->difference, stored);
		return;
	}
	node_rows_fill(rows->maker, node);
	if (pair->versions[VERSION_BEFORE]->forest->flags[twin].is_leaf &&
		pair->versions[VERSION_NOW]->forest->flags[node].is_leaf)
	{
		fresh.values[NODE_COLUMN_IS_LEAF] = stored.values[NODE_COLUMN_IS_LEAF];
		fresh.nulls[NODE_COLUMN_IS_LEAF] = stored.nulls[NODE_COLUMN_IS_LEAF];
	}
	difference_compare(rows->difference, stored);
}

static void
compare_rows(RegionRows *rows)
{
	const HierarchyPair *pair = rows->delta->pair;
	const Hierarchy *now = pair->versions[VERSION_NOW];
	MemoryContext row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;
	TupleTableSlot *slot;

	rows->maker = node_rows_begin(rows->plan->stored, now, rows->difference, rows->numbers);
	rowstore_rewind(rows->stored);
	caller = MemoryContextSwitchTo(row_context);
	while ((slot = rowstore_next(rows->stored)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		compare_stored_row(rows, table_row_at(slot, 0));
		MemoryContextReset(row_context);
	}
	for (int32 node = 0; node < now->forest->count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		if (node_twin(pair, VERSION_NOW, node) != NO_NODE)
			continue;
		node_rows_fill(rows->maker, node);
		difference_add(rows->difference);
		MemoryContextReset(row_context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(row_context);
}

/* Reads the stored rows, and numbers the region's nodes. Making room for them changes the rows. */
static const char *
read_and_number(RegionRows *rows, Changes *changes, int64 *written)
{
	const RefreshPlan *plan = rows->plan;
	const HierarchyPair *pair = rows->delta->pair;
	const RowStore *ids = hierarchy_offer_ids(changes, pair->versions[VERSION_BEFORE]);

	for (int tries = 0; tries < MAX_TRIES; tries++)
	{
		const FullGap *gap;
		int64 spread;

		rows->stored = read_stored_rows(plan, changes, ids);
		rows->numbers = node_numbers_begin(pair->versions[VERSION_NOW]->forest, plan->node_table);
		if (!take_stored_numbers(rows))
			return "a node is missing from the node table";
		gap = ranges_place(plan, rows->delta, rows->numbers);
		if (gap == NULL)
			return NULL;
		spread = gap_widen(plan, gap, changes->limit);
		if (spread < 0)
			break;
		*written += spread;
		snapshot_see_own_writes();
	}
	return "the branch ranges have no room for the changed nodes";
}

const char *
node_delta_write(const RefreshPlan *plan, Changes *changes, const NodeDelta *delta, int64 *written)
{
	const Hierarchy *now = delta->pair->versions[VERSION_NOW];
	RegionRows rows = {plan, delta};
	const char *reason = delta->table_reason;
	List *differences;

	if (reason == NULL && delta->region.keys != NULL)
		reason = read_and_number(&rows, changes, written);
	if (reason != NULL)
		return reason;

	differences = differences_create(plan);
	rows.difference = difference_of(differences, plan->node_table);
	if (delta->region.keys == NULL)
		totals_compare_nodes(plan, now, differences);
	else
	{
		node_rows_check_size(now);
		compare_rows(&rows);
	}
	*written += differences_write(plan, differences);
	return NULL;
}
