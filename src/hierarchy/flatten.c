#include "postgres.h"

#include "miscadmin.h"

#include "hierarchy/flatten.h"
#include "pg/settings.h"

struct Flatten
{
	const Forest *forest;
	int32 next_node;
	int32 *route;

	/* With several parents, a depth-first search stands in for preorder. */
	Buckets children;
	int32 *next_child; /* for each node of the route, a place in children.items */
	int32 depth;
};

static bool
is_root(const Forest *forest, int32 node)
{
	return forest->parent[node] == NO_NODE && forest->flags[node].status == NODE_OK;
}

/* Counts routes without listing them. */
static void
check_routes(const Forest *forest)
{
	int32 *by_rank = forest_by_rank(forest);
	int64 *routes = new_array(int64, forest->count);
	int64 extra_routes = 0;

	for (int32 rank = 0; rank < forest->count; rank++)
	{
		int32 node = by_rank[rank];
		const int32 *parents;
		int count = forest_parents(forest, node, &parents);

		CHECK_FOR_INTERRUPTS();
		routes[node] = is_root(forest, node);
		for (int nth = 0; nth < count; nth++)
			routes[node] += routes[parents[nth]];
		extra_routes += Max(routes[node] - 1, 0);
		if (extra_routes > hierroll_max_routes)
			ereport(
				ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the hierarchy has more routes than hierroll.max_routes"),
				errdetail(
					"Flatten gives a row for each route, and allows %d beyond one for each node.",
					hierroll_max_routes),
				errhint(
					"Use hierroll.ancestry, which gives each ancestor once, or raise hierroll.max_routes."));
	}
	pfree(by_rank);
	pfree(routes);
}

Flatten *
flatten_begin(const Hierarchy *hierarchy)
{
	const Forest *forest = hierarchy->forest;
	Flatten *flatten = palloc0(sizeof(Flatten));
	int32 longest = forest_longest_route(forest);

	check_depth(longest);
	flatten->forest = forest;
	flatten->route = new_array(int32, longest + 1);
	flatten->depth = -1;
	if (forest->parents != NULL)
	{
		check_routes(forest);
		flatten->children = forest_children(forest);
		flatten->next_child = new_array(int32, longest + 1);
	}
	return flatten;
}

/* Moves to the next route, and returns its last node; or a broken node; or NO_NODE at the end. */
static int32
search_on(Flatten *flatten)
{
	const Forest *forest = flatten->forest;
	int32 node;

	while (flatten->depth >= 0 && flatten->next_child[flatten->depth] ==
									  flatten->children.start[flatten->route[flatten->depth] + 1])
		flatten->depth--;

	if (flatten->depth >= 0)
		node = flatten->children.items[flatten->next_child[flatten->depth]++];
	else
	{
		do
		{
			if (flatten->next_node == forest->count)
				return NO_NODE;
			node = flatten->next_node++;
			if (forest->flags[node].status != NODE_OK)
				return node;
		} while (!is_root(forest, node));
	}
	flatten->next_child[++flatten->depth] = flatten->children.start[node];
	return node;
}

bool
flatten_next(Flatten *flatten, FlatRow *row)
{
	const Forest *forest = flatten->forest;

	if (forest->parents != NULL)
		row->node = search_on(flatten);
	else
		row->node = flatten->next_node < forest->count ? flatten->next_node++ : NO_NODE;
	if (row->node == NO_NODE)
		return false;

	row->route = flatten->route;
	row->depth = -1;
	if (forest->flags[row->node].status == NODE_OK)
	{
		row->depth = forest->parents ? flatten->depth : forest->depth[row->node];
		flatten->route[row->depth] = row->node;
	}
	return true;
}
