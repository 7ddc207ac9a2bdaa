/* Matches a table's stored rows to nodes in one pass, and then adds the rows that are missing. */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/memory.h"
#include "pg/progress.h"
#include "stored/node_match.h"

struct NodeMatch
{
	const Hierarchy *hierarchy;
	Difference *difference;
	FillNodeRow fill;
	void *argument;
	bool *is_stored; /* for each node */
	MemoryContext row_context;
};

NodeMatch *
node_match_begin(const Hierarchy *hierarchy, Difference *difference, FillNodeRow fill,
				 void *argument)
{
	NodeMatch *match = palloc(sizeof(NodeMatch));

	*match = (NodeMatch){.hierarchy = hierarchy,
						 .difference = difference,
						 .fill = fill,
						 .argument = argument,
						 .is_stored = new_zeroed_array(bool, hierarchy->forest->count),
						 .row_context = AllocSetContextCreate(CurrentMemoryContext, "hierroll row",
															  ALLOCSET_DEFAULT_SIZES)};
	return match;
}

void
node_match_row(TupleTableSlot *row, void *argument)
{
	NodeMatch *match = argument;
	TableRow stored = table_row_at(row, 0);
	MemoryContext caller = MemoryContextSwitchTo(match->row_context);
	int32 node = stored_row_node(match->hierarchy, stored);

	Assert(row->tts_nvalid == match->difference->row_type->natts);
	if (node == NO_NODE || match->is_stored[node])
		difference_remove(match->difference, stored);
	else
	{
		match->is_stored[node] = true;
		match->fill(node, match->argument);
		difference_compare(match->difference, stored);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(match->row_context);
}

void
node_match_finish(NodeMatch *match, const char *phase)
{
	MemoryContext caller = MemoryContextSwitchTo(match->row_context);

	for (int32 node = 0; node < match->hierarchy->forest->count; node++)
	{
		progress_step(phase, node);
		if (match->is_stored[node])
			continue;
		match->fill(node, match->argument);
		difference_add(match->difference);
		MemoryContextReset(match->row_context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(match->row_context);
	pfree(match->is_stored);
	pfree(match);
}
