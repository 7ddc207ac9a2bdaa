#include "postgres.h"

#include "miscadmin.h"

#include "forest/buckets.h"
#include "forest/forest.h"
#include "forest/loops.h"
#include "pg/memory.h"

/* How far ahead of a loop its scattered reads are started. */
#define LOOKAHEAD 16

/* A node while the forest is built. One cache line holds all that a step needs of it. */
typedef struct Draft
{
	int32 parent;
	int32 depth;
	int32 edge;
	union
	{
		int32 waiting;	   /* while sorting: parents that are not placed yet */
		int32 size;		   /* then its subtree's nodes */
		int32 next_number; /* then the first number that its children have not taken */
	} count;
} Draft;

/* Here nodes are still numbered as read. */
typedef struct Builder
{
	int32 count;
	const Edge *edges;
	int32 edge_count;
	CompareIds compare;
	void *argument;
	Buckets below;
	NodeFlags *flags;
	Draft *drafts;
	int32 *order; /* parents before their children */
	int32 passable_edges;
	bool has_loops;
} Builder;

const char *
node_status_name(NodeStatus status)
{
	static const char *const names[] = {"ok", "orphan", "cycle"};

	return names[status];
}

static inline bool
is_passable(const Builder *builder, Edge edge)
{
	return edge.parent >= 0 && !(builder->has_loops && (builder->flags[edge.parent].on_loop ||
														builder->flags[edge.child].on_loop));
}

/* Makes an edge the node's way up if it gives a better status, a shorter route, or a lower id. */
static inline void
offer_edge(Builder *builder, int32 node, int32 edge, int32 parent, int32 depth, NodeStatus status)
{
	static const int preference[] = {[NODE_OK] = 0, [NODE_CYCLE] = 1, [NODE_ORPHAN] = 2};
	Draft *draft = &builder->drafts[node];

	if (draft->depth >= 0)
	{
		int order = preference[status] - preference[builder->flags[node].status];

		if (order == 0)
			order = depth - draft->depth;
		if (order == 0 && parent != NO_NODE)
			order = builder->compare(parent, draft->parent, builder->argument);
		if (order >= 0)
			return;
	}
	draft->parent = parent;
	draft->depth = depth;
	draft->edge = edge;
	builder->flags[node].status = status;
}

/* Deals with the edges that end a chain, and counts the others. */
static void
start_drafts(Builder *builder)
{
	for (int32 node = 0; node < builder->count; node++)
		builder->drafts[node] = (Draft){NO_NODE, -1, -1, {0}};

	builder->passable_edges = 0;
	for (int32 i = 0; i < builder->edge_count; i++)
	{
		Edge edge = builder->edges[i];

		CHECK_FOR_INTERRUPTS();
		if (is_passable(builder, edge))
		{
			builder->drafts[edge.child].count.waiting++;
			builder->passable_edges++;
		}
		else if (edge.parent >= 0 && builder->flags[edge.parent].on_loop)
			offer_edge(builder, edge.child, i, NO_NODE, 0, NODE_CYCLE);
		else if (builder->flags[edge.child].on_loop)
			continue;
		else if (edge.parent == NO_NODE)
			offer_edge(builder, edge.child, -1, NO_NODE, 0, NODE_OK);
		else
			offer_edge(builder, edge.child, i, NO_NODE, 0, NODE_ORPHAN);
	}
}

static inline void
prefetch_children(const Builder *builder, int32 position, int32 placed)
{
	const int32 *order = builder->order;
	const int32 *start = builder->below.start;

	if (position + 4 * LOOKAHEAD >= placed)
		return;
	__builtin_prefetch(&start[order[position + 4 * LOOKAHEAD]]);
	__builtin_prefetch(&builder->drafts[order[position + 4 * LOOKAHEAD]]);
	__builtin_prefetch(&builder->below.items[start[order[position + 3 * LOOKAHEAD]]]);
	for (int32 i = start[order[position + 2 * LOOKAHEAD]];
		 i < start[order[position + 2 * LOOKAHEAD] + 1]; i++)
		__builtin_prefetch(&builder->edges[builder->below.items[i]]);
	for (int32 i = start[order[position + LOOKAHEAD]]; i < start[order[position + LOOKAHEAD] + 1];
		 i++)
		__builtin_prefetch(&builder->drafts[builder->edges[builder->below.items[i]].child]);
}

/* Places each node after its parents, and picks its way up. A loop leaves nodes unplaced. */
static bool
place_nodes(Builder *builder)
{
	int32 placed = 0;

	start_drafts(builder);
	for (int32 node = 0; node < builder->count; node++)
	{
		if (builder->drafts[node].count.waiting > 0)
			continue;
		if (builder->drafts[node].depth < 0)
			offer_edge(builder, node, -1, NO_NODE, 0, NODE_OK);
		builder->order[placed++] = node;
	}

	for (int32 position = 0; position < placed; position++)
	{
		int32 node = builder->order[position];

		CHECK_FOR_INTERRUPTS();
		prefetch_children(builder, position, placed);
		builder->flags[node].is_leaf = builder->below.start[node] == builder->below.start[node + 1];
		for (int32 i = builder->below.start[node]; i < builder->below.start[node + 1]; i++)
		{
			int32 edge = builder->below.items[i];
			int32 child = builder->edges[edge].child;

			if (!is_passable(builder, builder->edges[edge]))
				continue;
			offer_edge(builder, child, edge, node, builder->drafts[node].depth + 1,
					   builder->flags[node].status);
			if (--builder->drafts[child].count.waiting == 0)
				builder->order[placed++] = child;
		}
	}
	return placed == builder->count;
}

/* Returns the number of nodes that have a parent. */
static int32
measure_subtrees(Builder *builder)
{
	int32 children = 0;

	for (int32 position = builder->count; position-- > 0;)
	{
		Draft *draft = &builder->drafts[builder->order[position]];

		CHECK_FOR_INTERRUPTS();
		if (position >= LOOKAHEAD)
			__builtin_prefetch(&builder->drafts[builder->order[position - LOOKAHEAD]]);
		draft->count.size++;
		if (draft->parent != NO_NODE)
		{
			builder->drafts[draft->parent].count.size += draft->count.size;
			children++;
		}
	}
	return children;
}

static void
number_in_preorder(Builder *builder, Forest *forest, int32 *renumbered)
{
	int32 next_tree = 0;

	for (int32 position = 0; position < builder->count; position++)
	{
		int32 node = builder->order[position];
		Draft *draft = &builder->drafts[node];
		int32 *next = draft->parent == NO_NODE ? &next_tree
											   : &builder->drafts[draft->parent].count.next_number;
		int32 number = *next;

		CHECK_FOR_INTERRUPTS();
		if (position + LOOKAHEAD < builder->count)
			__builtin_prefetch(&builder->drafts[builder->order[position + LOOKAHEAD]]);
		*next += draft->count.size;
		draft->count.next_number = number + 1;
		renumbered[node] = number;

		forest->read_as[number] = node;
		forest->parent[number] = draft->parent == NO_NODE ? NO_NODE : renumbered[draft->parent];
		forest->depth[number] = draft->depth;
		forest->edge[number] = draft->edge;
		forest->flags[number] = builder->flags[node];
		forest->max_depth = Max(forest->max_depth, draft->depth);
	}
}

static void
list_all_parents(const Builder *builder, Forest *forest, const int32 *renumbered)
{
	int32 *child_of = new_array(int32, builder->edge_count);
	Buckets above;

	for (int32 i = 0; i < builder->edge_count; i++)
		child_of[i] =
			is_passable(builder, builder->edges[i]) ? renumbered[builder->edges[i].child] : NO_NODE;
	above = buckets_fill(builder->count, child_of, 1, builder->edge_count);
	pfree(child_of);

	forest->parents_start = above.start;
	forest->parent_edges = above.items;
	forest->parents = new_array(int32, builder->passable_edges);
	for (int32 i = 0; i < builder->passable_edges; i++)
	{
		CHECK_FOR_INTERRUPTS();
		forest->parents[i] = renumbered[builder->edges[above.items[i]].parent];
	}

	forest->rank = new_array(int32, builder->count);
	for (int32 position = 0; position < builder->count; position++)
		forest->rank[renumbered[builder->order[position]]] = position;
}

Forest *
forest_build(int32 count, const Edge *edges, int32 edge_count, CompareIds compare, void *argument,
			 int32 *renumbered)
{
	const int stride = sizeof(Edge) / sizeof(int32);
	Forest *forest = palloc0(sizeof(Forest));
	Builder builder = {count, edges, edge_count, compare, argument};
	int32 tree_edges;

	builder.below = buckets_fill(count, &edges->parent, stride, edge_count);
	builder.flags = new_zeroed_array(NodeFlags, count);
	builder.drafts = new_array(Draft, count);
	builder.order = new_array(int32, count);
	if (!place_nodes(&builder))
	{
		Buckets above = buckets_fill(count, &edges->child, stride, edge_count);

		mark_loops(count, edges, above, builder.flags);
		buckets_free(above);
		builder.has_loops = true;
		place_nodes(&builder);
	}
	buckets_free(builder.below);
	tree_edges = measure_subtrees(&builder);

	forest->count = count;
	forest->parent = new_array(int32, count);
	forest->depth = new_array(int32, count);
	forest->flags = new_array(NodeFlags, count);
	forest->read_as = new_array(int32, count);
	forest->edge = new_array(int32, count);
	number_in_preorder(&builder, forest, renumbered);
	if (builder.passable_edges > tree_edges)
		list_all_parents(&builder, forest, renumbered);

	pfree(builder.flags);
	pfree(builder.drafts);
	pfree(builder.order);
	return forest;
}

int32 *
forest_roots(const Forest *forest)
{
	int32 *roots = new_array(int32, forest->count);

	for (int32 node = 0; node < forest->count; node++)
		roots[node] = forest->parent[node] == NO_NODE ? node : roots[node - 1];
	return roots;
}

int32 *
forest_by_rank(const Forest *forest)
{
	int32 *nodes = new_array(int32, forest->count);

	for (int32 node = 0; node < forest->count; node++)
		nodes[forest->rank ? forest->rank[node] : node] = node;
	return nodes;
}

Buckets
forest_children(const Forest *forest)
{
	int32 *child_of;
	Buckets children;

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
