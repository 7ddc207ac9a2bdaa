/* Matches a table's stored rows to nodes in one pass, and then adds the rows that are missing. */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/memory.h"
#include "pg/progress.h"
#include "stored/node_match.h"

/* How many nodes are tried in turn for a row, before its id is looked up. */
#define GUESSES 8

struct NodeMatch
{
	const Hierarchy *hierarchy;
	Difference *difference;
	FillNodeRow fill;
	void *argument;
	bool *is_stored; /* for each node */
	int32 stored_count;
	int32 last_node; /* of the stored row before */
	const char *phase;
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
						 .last_node = NO_NODE,
						 .is_stored = new_zeroed_array(bool, hierarchy->forest->count)};
	return match;
}

/*
 * Rows are inserted in the order of their nodes, and updates leave long runs of that order. So a
 * row is mostly for one of the next nodes, which saves the cache miss of a lookup.
 */
static inline int32
find_node(const NodeMatch *match, TableRow stored)
{
	const Hierarchy *hierarchy = match->hierarchy;
	int32 end = Min((int64) match->last_node + 1 + GUESSES, hierarchy->forest->count);

	for (int32 node = match->last_node + 1; node < end && !stored.nulls[0]; node++)
		if (images_are_equal(stored.values[0], hierarchy_id(hierarchy, node),
							 match->difference->types[0]))
			return node;
	return stored_row_node(hierarchy, stored);
}

int32
node_match_row(NodeMatch *match, TableRow stored)
{
	int32 node = find_node(match, stored);

	if (node == NO_NODE || match->is_stored[node])
	{
		difference_remove(match->difference, stored);
		return NO_NODE;
	}
	match->is_stored[node] = true;
	match->stored_count++;
	return match->last_node = node;
}

static void
add_missing_rows(void *argument)
{
	const NodeMatch *match = argument;
	MemoryContext row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(row_context);

	for (int32 node = 0; node < match->hierarchy->forest->count; node++)
	{
		progress_step(match->phase, node);
		if (match->is_stored[node])
			continue;
		match->fill(node, match->argument);
		difference_add(match->difference);
		MemoryContextReset(row_context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(row_context);
}

void
node_match_finish(NodeMatch *match, const char *phase)
{
	match->phase = phase;
	if (match->stored_count < match->hierarchy->forest->count)
		difference_postpone(match->difference, add_missing_rows, match);
}
