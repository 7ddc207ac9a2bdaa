/* Chooses each node's spanning edge from the top down, and ranks the nodes on the way. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/loops.h"
#include "forest/spanning.h"
#include "pg/memory.h"

/* The best way up that a node has been offered. */
typedef struct Choice
{
	int32 parent;
	int32 depth; /* -1 before the first offer */
	NodeStatus status;
	int32 waiting; /* parents that are not placed yet */
} Choice;

typedef struct Chooser
{
	int32 count;
	const Edge *edges;
	int32 edge_count;
	CompareIds compare;
	void *argument;
	const NodeFlags *flags;
	int32 *chosen;
	Buckets below;
	Choice *choices;
	int32 *order;
} Chooser;

/* Takes an edge that gives a better status, or else a shorter route, or else a lower id. */
static inline void
offer_edge(Chooser *chooser, int32 node, int32 edge, Choice offer)
{
	static const int preference[] = {[NODE_OK] = 0, [NODE_CYCLE] = 1, [NODE_ORPHAN] = 2};
	Choice *best = &chooser->choices[node];

	if (best->depth >= 0)
	{
		int order = preference[offer.status] - preference[best->status];

		if (order == 0)
			order = offer.depth - best->depth;
		if (order == 0 && offer.parent != NO_NODE)
			order = chooser->compare(offer.parent, best->parent, chooser->argument);
		if (order >= 0)
			return;
	}
	offer.waiting = best->waiting;
	*best = offer;
	chooser->chosen[node] = edge;
}

/* Offers the edges that end a chain, and counts the others. */
static void
start_choices(Chooser *chooser)
{
	for (int32 node = 0; node < chooser->count; node++)
		chooser->choices[node] = (Choice){NO_NODE, -1};

	for (int32 i = 0; i < chooser->edge_count; i++)
	{
		Edge edge = chooser->edges[i];

		CHECK_FOR_INTERRUPTS();
		if (edge_is_passable(edge, chooser->flags))
			chooser->choices[edge.child].waiting++;
		else if (edge.parent >= 0 && chooser->flags[edge.parent].on_loop)
			offer_edge(chooser, edge.child, i, (Choice){NO_NODE, 0, NODE_CYCLE});
		else if (chooser->flags[edge.child].on_loop)
			continue;
		else if (edge.parent == NO_NODE)
			offer_edge(chooser, edge.child, -1, (Choice){NO_NODE, 0, NODE_OK});
		else
			offer_edge(chooser, edge.child, i, (Choice){NO_NODE, 0, NODE_ORPHAN});
	}
}

/* Places each node after its parents. A loop that is not marked leaves nodes unplaced. */
static bool
place_nodes(Chooser *chooser)
{
	int32 placed = 0;

	start_choices(chooser);
	for (int32 node = 0; node < chooser->count; node++)
	{
		if (chooser->choices[node].waiting > 0)
			continue;
		if (chooser->choices[node].depth < 0)
			offer_edge(chooser, node, -1, (Choice){NO_NODE, 0, NODE_OK});
		chooser->order[placed++] = node;
	}

	for (int32 position = 0; position < placed; position++)
	{
		int32 node = chooser->order[position];
		Choice offer = {node, chooser->choices[node].depth + 1, chooser->choices[node].status};

		CHECK_FOR_INTERRUPTS();
		for (int32 i = chooser->below.start[node]; i < chooser->below.start[node + 1]; i++)
		{
			int32 edge = chooser->below.items[i];
			int32 child = chooser->edges[edge].child;

			if (!edge_is_passable(chooser->edges[edge], chooser->flags))
				continue;
			offer_edge(chooser, child, edge, offer);
			if (--chooser->choices[child].waiting == 0)
				chooser->order[placed++] = child;
		}
	}
	return placed == chooser->count;
}

int32 *
choose_edges(int32 count, const Edge *edges, int32 edge_count, CompareIds compare, void *argument,
			 NodeFlags *flags, int32 *chosen)
{
	Chooser chooser = {count, edges, edge_count, compare, argument, flags, chosen};

	chooser.below = buckets_fill(count, &edges->parent, EDGE_STRIDE, edge_count);
	chooser.choices = new_array(Choice, count);
	chooser.order = new_array(int32, count);
	if (!place_nodes(&chooser))
	{
		mark_loops(count, edges, edge_count, flags);
		place_nodes(&chooser);
	}
	buckets_free(chooser.below);
	pfree(chooser.choices);
	return chooser.order;
}
