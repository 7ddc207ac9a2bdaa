/* Counts the ancestors that a node table would hold. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "forest/walk.h"
#include "pg/memory.h"
#include "pg/settings.h"
#include "stored/ancestor_limit.h"

/* A table that grows no faster than its source is never refused, however large. */
#define FREE_ANCESTORS 200

/* A node with one parent has one ancestor more than the parent, so only the others need a walk. */
static bool
has_more_ancestors(const Forest *forest, int64 limit)
{
	int32 *order = forest_by_rank(forest);
	int32 *counts = new_array(int32, forest->count);
	Walk *walk = forest->parents ? walk_create_upward(forest) : NULL;
	int64 total = 0;

	for (int32 i = 0; i < forest->count && total <= limit; i++)
	{
		int32 node = order[i];
		const int32 *parents;
		int count = forest_parents(forest, node, &parents);

		CHECK_FOR_INTERRUPTS();
		if (count > 1)
			counts[node] = walk_from(walk, node) - 1;
		else
			counts[node] = count == 1 ? counts[parents[0]] + 1 : 0;
		total += counts[node];
	}
	return total > limit;
}

void
check_ancestor_count(const Forest *forest)
{
	MemoryContext context;
	MemoryContext caller;

	if (forest->parents == NULL && forest->max_depth <= FREE_ANCESTORS)
		return;
	context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll ancestors", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(context);
	if (has_more_ancestors(forest, (int64) forest->count * FREE_ANCESTORS + hierroll_max_ancestors))
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the hierarchy has more ancestors to store than hierroll.max_ancestors"),
			errdetail(
				"Each of its %d nodes lists all its ancestors, and the limit is %d beyond %d for each node.",
				forest->count, hierroll_max_ancestors, FREE_ANCESTORS),
			errhint(
				"Raise hierroll.max_ancestors for the role that refreshes, or use hierroll.rollup, which stores none."));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}
