/*
 * Builds a forest from edges without recursion: it picks a spanning parent for each node, measures
 * the subtrees from the leaves up, and numbers the nodes in preorder from the top down.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/forest.h"
#include "forest/loops.h"
#include "forest/siblings.h"
#include "forest/spanning.h"
#include "pg/memory.h"

/* How far ahead of a loop its scattered reads are started. */
#define LOOKAHEAD 24

/* A node while the forest is numbered. Each pass needs one such node and its parent, no more. */
typedef struct Draft
{
	int32 parent;
	int32 span; /* its subtree's size; then how far it comes after its parent; then its number */
	int32 children; /* those not measured yet; then the numbers that they have taken */
} Draft;

/* The state of forest_build. Its nodes are still numbered as read. */
typedef struct Builder
{
	int32 count;
	const Edge *edges;
	int32 edge_count;
	NodeFlags *flags;
	int32 *chosen; /* each node's edge upward, or -1 */
	Draft *drafts;
	int32 *order; /* children before their parents */
} Builder;

const char *
node_status_name(NodeStatus status)
{
	static const char *const names[] = {"ok", "orphan", "cycle"};

	return names[status];
}

/* Returns false if some node has more than one edge. */
static bool
choose_only_edges(Builder *builder)
{
	memset(builder->chosen, -1, builder->count * sizeof(int32));
	for (int32 i = 0; i < builder->edge_count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (builder->chosen[builder->edges[i].child] >= 0)
			return false;
		builder->chosen[builder->edges[i].child] = i;
	}
	return true;
}

static void
start_drafts(Builder *builder, bool may_have_loops)
{
	Draft *drafts = builder->drafts;

	for (int32 node = 0; node < builder->count; node++)
	{
		int32 chosen = builder->chosen[node];
		Edge edge = chosen >= 0 ? builder->edges[chosen] : (Edge){node, NO_NODE};
		bool passable = may_have_loops ? edge_is_passable(edge, builder->flags) : edge.parent >= 0;

		CHECK_FOR_INTERRUPTS();
		drafts[node] = (Draft){passable ? edge.parent : NO_NODE, 1, 0};
	}
	for (int32 node = 0; node < builder->count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		if (node + LOOKAHEAD < builder->count)
			prefetch(&drafts[Max(drafts[node + LOOKAHEAD].parent, 0)]);
		if (drafts[node].parent != NO_NODE)
			drafts[drafts[node].parent].children++;
	}
}

/* Starts the reads for the nodes that come up in `order` soon, in either direction. */
static inline void
prefetch_drafts(const Builder *builder, int32 position, int step, int32 end)
{
	int32 far = position + 2 * step;

	if (far < 0 || far >= end)
		return;
	prefetch(&builder->drafts[builder->order[far]]);
	prefetch(&builder->drafts[Max(builder->drafts[builder->order[position + step]].parent, 0)]);
}

/* Finds each subtree's size from the leaves up. Returns false if an unmarked loop stopped it. */
static bool
measure_subtrees(Builder *builder)
{
	Draft *drafts = builder->drafts;
	int32 measured = 0;

	/* Both loops append to `order` without a branch, so it has one spare place at its end. */
	for (int32 node = 0; node < builder->count; node++)
	{
		builder->order[measured] = node;
		measured += drafts[node].children == 0;
	}
	for (int32 position = 0; position < measured; position++)
	{
		const Draft *draft = &drafts[builder->order[position]];

		CHECK_FOR_INTERRUPTS();
		prefetch_drafts(builder, position, LOOKAHEAD, measured);
		if (draft->parent == NO_NODE)
			continue;
		drafts[draft->parent].span += draft->span;
		builder->order[measured] = draft->parent;
		measured += --drafts[draft->parent].children == 0;
	}
	return measured == builder->count;
}

/* Finds how far each node comes after its parent. Siblings keep the order of reading. */
static void
find_offsets(Builder *builder)
{
	Draft *drafts = builder->drafts;
	int32 taken_by_trees = 0;

	for (int32 node = 0; node < builder->count; node++)
	{
		int32 parent = drafts[node].parent;
		int32 *taken = parent == NO_NODE ? &taken_by_trees : &drafts[parent].children;
		int32 size = drafts[node].span;

		CHECK_FOR_INTERRUPTS();
		if (node + LOOKAHEAD < builder->count)
			prefetch(&drafts[Max(drafts[node + LOOKAHEAD].parent, 0)]);
		drafts[node].span = *taken;
		*taken += size;
	}
}

/* The same for sorted siblings, among which a node also is under its other parents. */
static void
find_sorted_offsets(Builder *builder, Buckets siblings)
{
	for (int32 bucket = 0; bucket <= builder->count; bucket++)
	{
		int32 parent = bucket < builder->count ? bucket : NO_NODE;
		int32 taken = 0;

		for (int32 i = siblings.start[bucket]; i < siblings.start[bucket + 1]; i++)
		{
			Draft *draft = &builder->drafts[siblings.items[i]];
			int32 size = draft->span;

			CHECK_FOR_INTERRUPTS();
			if (draft->parent != parent)
				continue;
			draft->span = taken;
			taken += size;
		}
	}
}

/* With several parents, this also puts by_rank into outline order. */
static Buckets
sort_siblings(const Builder *builder, const SiblingSorter *sorter, int32 *by_rank)
{
	Spanning spanning = {builder->count, builder->edges, builder->edge_count, builder->flags,
						 builder->chosen};
	int32 *upward;
	Buckets siblings;

	if (by_rank == NULL)
		return siblings_sort(&spanning, builder->order, sorter);

	upward = new_array(int32, builder->count);
	for (int32 rank = 0; rank < builder->count; rank++)
		upward[builder->count - 1 - rank] = by_rank[rank];
	siblings = siblings_sort(&spanning, upward, sorter);
	pfree(upward);
	siblings_outline(siblings, builder->count, by_rank);
	return siblings;
}

static void
number_in_preorder(Builder *builder, Forest *forest, int32 *renumbered)
{
	Draft *drafts = builder->drafts;

	for (int32 position = builder->count; position-- > 0;)
	{
		int32 node = builder->order[position];
		int32 parent = drafts[node].parent == NO_NODE ? NO_NODE : drafts[drafts[node].parent].span;

		CHECK_FOR_INTERRUPTS();
		prefetch_drafts(builder, position, -LOOKAHEAD, builder->count);
		drafts[node].span += parent + 1;
		drafts[node].parent = parent;
	}
	for (int32 node = 0; node < builder->count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		if (node + LOOKAHEAD < builder->count)
		{
			prefetch(&forest->read_as[drafts[node + LOOKAHEAD].span]);
			prefetch(&forest->parent[drafts[node + LOOKAHEAD].span]);
		}
		renumbered[node] = drafts[node].span;
		forest->read_as[drafts[node].span] = node;
		forest->parent[drafts[node].span] = drafts[node].parent;
	}
}

static NodeStatus
status_of_top(const Builder *builder, int32 edge)
{
	if (edge < 0 || builder->edges[edge].parent == NO_NODE)
		return NODE_OK;
	return builder->edges[edge].parent >= 0 ? NODE_CYCLE : NODE_ORPHAN;
}

/* Sets each node's edge, depth and flags. Returns the number of nodes that have a parent. */
static int32
describe_nodes(const Builder *builder, Forest *forest)
{
	NodeStatus status = NODE_OK;
	int32 children = 0;

	for (int32 i = 0; i < builder->edge_count; i++)
		if (builder->edges[i].parent >= 0)
			builder->flags[builder->edges[i].parent].is_leaf = false;

	for (int32 node = 0; node < forest->count; node++)
	{
		int32 parent = forest->parent[node];
		NodeFlags flags = builder->flags[forest->read_as[node]];

		CHECK_FOR_INTERRUPTS();
		Assert(parent < node);
		if (node + LOOKAHEAD < forest->count)
		{
			prefetch(&builder->flags[forest->read_as[node + LOOKAHEAD]]);
			prefetch(&builder->chosen[forest->read_as[node + LOOKAHEAD]]);
		}
		forest->edge[node] = builder->chosen[forest->read_as[node]];
		if (parent == NO_NODE)
		{
			status = status_of_top(builder, forest->edge[node]);
			if (status == NODE_OK)
				forest->edge[node] = -1;
		}
		flags.status = status;
		forest->flags[node] = flags;
		forest->depth[node] = parent == NO_NODE ? 0 : forest->depth[parent] + 1;
		forest->max_depth = Max(forest->max_depth, forest->depth[node]);
		children += parent != NO_NODE;
	}
	return children;
}

/* Lists each node's parents, unless the spanning edges are the only passable ones. */
static void
list_all_parents(const Builder *builder, Forest *forest, const int32 *renumbered,
				 const int32 *by_rank, int32 spanning_edges)
{
	int32 *child_of = new_array(int32, builder->edge_count);
	Buckets above;

	for (int32 i = 0; i < builder->edge_count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		child_of[i] = edge_is_passable(builder->edges[i], builder->flags)
						  ? renumbered[builder->edges[i].child]
						  : NO_NODE;
	}
	above = buckets_fill(builder->count, child_of, 1, builder->edge_count);
	pfree(child_of);
	if (above.start[builder->count] == spanning_edges)
	{
		buckets_free(above);
		return;
	}

	forest->parents_start = above.start;
	forest->parent_edges = above.items;
	forest->parents = new_array(int32, above.start[builder->count]);
	for (int32 i = 0; i < above.start[builder->count]; i++)
	{
		CHECK_FOR_INTERRUPTS();
		forest->parents[i] = renumbered[builder->edges[above.items[i]].parent];
	}

	forest->rank = new_array(int32, builder->count);
	for (int32 rank = 0; rank < builder->count; rank++)
	{
		CHECK_FOR_INTERRUPTS();
		forest->rank[renumbered[by_rank[rank]]] = rank;
	}
}

/* The numbers show the order of a node's children only if none of them has another parent. */
static void
list_sorted_children(Forest *forest, Buckets siblings, const int32 *renumbered)
{
	Buckets children = {new_array(int32, forest->count + 1),
						new_array(int32, siblings.start[forest->count])};
	int32 listed = 0;

	for (int32 node = 0; node < forest->count; node++)
	{
		int32 bucket = forest->read_as[node];

		CHECK_FOR_INTERRUPTS();
		children.start[node] = listed;
		for (int32 i = siblings.start[bucket]; i < siblings.start[bucket + 1]; i++)
			children.items[listed++] = renumbered[siblings.items[i]];
	}
	children.start[forest->count] = listed;
	forest->children = children;
}

/* Only a node with several parents can be on a loop and also under a node that is not. */
static void
mark_above_loops(const Builder *builder, Forest *forest, const int32 *renumbered,
				 const int32 *by_rank)
{
	bool found = false;

	for (int32 i = 0; i < builder->edge_count; i++)
	{
		Edge edge = builder->edges[i];

		CHECK_FOR_INTERRUPTS();
		if (builder->flags[edge.child].on_loop && edge.parent >= 0 &&
			!builder->flags[edge.parent].on_loop)
			forest->flags[renumbered[edge.parent]].above_loop = found = true;
	}
	if (!found)
		return;
	for (int32 rank = forest->count; rank-- > 0;)
	{
		int32 node = renumbered[by_rank[rank]];
		const int32 *parents;

		CHECK_FOR_INTERRUPTS();
		for (int nth = forest_parents(forest, node, &parents); nth-- > 0;)
			forest->flags[parents[nth]].above_loop |= forest->flags[node].above_loop;
	}
}

Forest *
forest_build(int32 count, const Edge *edges, int32 edge_count, CompareIds compare, void *argument,
			 const SiblingSorter *sorter, int32 *renumbered)
{
	Forest *forest = palloc0(sizeof(Forest));
	Builder builder = {count, edges, edge_count, new_array(NodeFlags, count),
					   new_array(int32, count)};
	int32 *by_rank = NULL;
	Buckets siblings = {0};
	int32 spanning_edges;

	for (int32 node = 0; node < count; node++)
		builder.flags[node] = (NodeFlags){.is_leaf = true};
	if (!choose_only_edges(&builder))
		by_rank = choose_edges(count, edges, edge_count, compare, argument, builder.flags,
							   builder.chosen);

	builder.drafts = new_array(Draft, count);
	builder.order = new_array(int32, count + 1);
	start_drafts(&builder, by_rank != NULL);
	if (!measure_subtrees(&builder))
	{
		mark_loops(count, edges, edge_count, builder.flags);
		start_drafts(&builder, true);
		measure_subtrees(&builder);
	}
	if (sorter != NULL)
	{
		siblings = sort_siblings(&builder, sorter, by_rank);
		find_sorted_offsets(&builder, siblings);
	}
	else
		find_offsets(&builder);

	forest->count = count;
	forest->parent = new_array(int32, count);
	forest->read_as = new_array(int32, count);
	number_in_preorder(&builder, forest, renumbered);
	pfree(builder.drafts);
	pfree(builder.order);

	forest->depth = new_array(int32, count);
	forest->edge = new_array(int32, count);
	forest->flags = new_array(NodeFlags, count);
	spanning_edges = describe_nodes(&builder, forest);
	if (by_rank != NULL)
	{
		list_all_parents(&builder, forest, renumbered, by_rank, spanning_edges);
		mark_above_loops(&builder, forest, renumbered, by_rank);
		pfree(by_rank);
	}
	if (sorter != NULL)
	{
		if (forest->parents != NULL)
			list_sorted_children(forest, siblings, renumbered);
		buckets_free(siblings);
	}
	pfree(builder.flags);
	pfree(builder.chosen);
	return forest;
}

int32 *
forest_by_rank(const Forest *forest)
{
	int32 *nodes = new_array(int32, forest->count);

	for (int32 node = 0; node < forest->count; node++)
		nodes[forest_rank(forest, node)] = node;
	return nodes;
}

Buckets
forest_children(const Forest *forest)
{
	int32 *child_of;
	Buckets children;

	if (forest->children.start != NULL)
		return forest->children;
	if (forest->parents == NULL)
		return buckets_fill(forest->count, forest->parent, 1, forest->count);

	children =
		buckets_fill(forest->count, forest->parents, 1, forest->parents_start[forest->count]);
	child_of = new_array(int32, forest->parents_start[forest->count]);
	for (int32 node = 0; node < forest->count; node++)
		for (int32 i = forest->parents_start[node]; i < forest->parents_start[node + 1]; i++)
			child_of[i] = node;
	for (int32 i = 0; i < children.start[forest->count]; i++)
	{
		CHECK_FOR_INTERRUPTS();
		children.items[i] = child_of[children.items[i]];
	}
	pfree(child_of);
	return children;
}

void
forest_send(const Forest *forest, Spool *spool)
{
	Size edges = forest->parents ? forest->parents_start[forest->count] : 0;

	spool_write_array(spool, forest->parent, forest->count, sizeof(int32));
	spool_write_array(spool, forest->parents_start, edges ? forest->count + 1 : 0, sizeof(int32));
	spool_write_array(spool, forest->parents, edges, sizeof(int32));
}

Forest *
forest_receive(Spool *spool)
{
	Forest *forest = palloc0(sizeof(Forest));
	Size count;

	forest->parent = spool_read_array(spool, &count, sizeof(int32));
	forest->count = count;
	forest->parents_start = spool_read_array(spool, NULL, sizeof(int32));
	forest->parents = spool_read_array(spool, NULL, sizeof(int32));
	return forest;
}

Buckets
forest_children_and_tops(const Forest *forest)
{
	int32 *parents = new_array(int32, forest->count);
	Buckets children;

	for (int32 node = 0; node < forest->count; node++)
		parents[node] = forest->parent[node] == NO_NODE ? forest->count : forest->parent[node];
	children = buckets_fill(forest->count + 1, parents, 1, forest->count);
	pfree(parents);
	return children;
}

int32 *
forest_descendant_counts(const Forest *forest)
{
	int32 *counts = new_zeroed_array(int32, forest->count);

	for (int32 node = forest->count; node-- > 0;)
		if (forest->parent[node] != NO_NODE)
			counts[forest->parent[node]] += counts[node] + 1;
	return counts;
}
