/* Lists a forest's routes depth first. In a tree, that is just the order of the nodes. */
#include "postgres.h"

#include "forest/flatten.h"
#include "pg/memory.h"

struct Flatten
{
	const Forest *forest;
	const bool *marked;
	int32 next_node;
	int32 *route;

	/* With several parents, a depth-first search stands in for preorder. */
	Buckets children;
	int32 *next_child; /* for each node of the route, a place in children.items */
	int32 depth;
};

Flatten *
flatten_create(const Forest *forest, const bool *marked, int32 longest)
{
	Flatten *flatten = palloc0(sizeof(Flatten));

	Assert(marked != NULL || longest >= forest->max_depth);
	flatten->forest = forest;
	flatten->marked = marked;
	flatten->route = new_array(int32, longest + 1);
	flatten->depth = -1;
	if (forest->parents != NULL)
	{
		flatten->children = forest_children(forest);
		flatten->next_child = new_array(int32, longest + 1);
	}
	return flatten;
}

static inline bool
is_left_out(const Flatten *flatten, int32 node)
{
	return flatten->marked != NULL && node != NO_NODE && !flatten->marked[node];
}

/*
 * Moves to the next route, and returns its last node; or a broken node; or NO_NODE at the end. A
 * node that is left out does not join the route.
 */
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
		} while (!forest_is_root(forest, node));
	}
	if (!is_left_out(flatten, node))
		flatten->next_child[++flatten->depth] = flatten->children.start[node];
	return node;
}

bool
flatten_next(Flatten *flatten, FlatRow *row)
{
	const Forest *forest = flatten->forest;

	do
	{
		if (forest->parents != NULL)
			row->node = search_on(flatten);
		else
			row->node = flatten->next_node < forest->count ? flatten->next_node++ : NO_NODE;
	} while (is_left_out(flatten, row->node));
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
