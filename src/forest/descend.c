/* The top-down pass over a forest, and the measures of its routes that are taken with it. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/descend.h"
#include "pg/memory.h"

/* Route counts can double at each level. They stop here, so that their sum fits in 64 bits. */
#define MAX_ROUTE_COUNT ((int64) PG_UINT32_MAX)

void
descend(const Forest *forest, int32 top, DescendStep step, void *argument)
{
	int32 *by_rank = forest_by_rank(forest);
	bool *in_branch = new_array(bool, forest->count);

	Assert(top >= NO_NODE && top < forest->count);
	memset(in_branch, top == NO_NODE, forest->count * sizeof(bool));
	if (top != NO_NODE)
		in_branch[top] = true;

	for (int32 rank = 0; rank < forest->count; rank++)
	{
		int32 node = by_rank[rank];
		const int32 *parents;
		int count = forest_parents(forest, node, &parents);

		CHECK_FOR_INTERRUPTS();
		for (int nth = 0; nth < count; nth++)
		{
			Assert(forest_rank(forest, parents[nth]) < rank);
			if (!in_branch[parents[nth]])
				continue;
			in_branch[node] = true;
			step(parents[nth], node, nth, argument);
		}
	}
	pfree(by_rank);
	pfree(in_branch);
}

static void
pass_length(int32 parent, int32 child, int nth, void *argument)
{
	int32 *lengths = argument;

	lengths[child] = Max(lengths[child], lengths[parent] + 1);
}

int32
forest_longest_route(const Forest *forest, const bool *marked)
{
	int32 *lengths;
	int32 longest = 0;

	if (forest->parents == NULL && marked == NULL)
		return forest->max_depth;

	lengths = forest->parents ? new_zeroed_array(int32, forest->count) : forest->depth;
	if (forest->parents != NULL)
		descend(forest, NO_NODE, pass_length, lengths);
	for (int32 node = 0; node < forest->count; node++)
		if (marked == NULL || marked[node])
			longest = Max(longest, lengths[node]);
	if (forest->parents != NULL)
		pfree(lengths);
	return longest;
}

static void
pass_route_count(int32 parent, int32 child, int nth, void *argument)
{
	int64 *routes = argument;

	routes[child] = Min(routes[child] + routes[parent], MAX_ROUTE_COUNT);
}

int64
forest_extra_routes(const Forest *forest, const bool *marked)
{
	int64 *routes;
	int64 extra = 0;

	if (forest->parents == NULL)
		return 0;

	routes = new_array(int64, forest->count);
	for (int32 node = 0; node < forest->count; node++)
		routes[node] = forest_is_root(forest, node);
	descend(forest, NO_NODE, pass_route_count, routes);
	for (int32 node = 0; node < forest->count; node++)
		if (marked == NULL || marked[node])
			extra += Max(routes[node] - 1, 0);
	pfree(routes);
	return extra;
}
