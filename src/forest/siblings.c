/* Sorts each set of siblings by itself, which costs far less than one sort of all the nodes. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/siblings.h"
#include "forest/spanning.h"
#include "pg/memory.h"

/* The tops come in this order, so a node on a loop still precedes what hangs from it. */
typedef enum TopKind
{
	TOP_ROOT,
	TOP_ORPHAN,
	TOP_ON_LOOP,
	TOP_BELOW_LOOP
} TopKind;

#define TOP_KINDS 4

/* Returns the node's bucket among the tops, or -1 if it has a spanning parent. */
static int32
top_bucket(const Spanning *spanning, int32 node)
{
	int32 chosen = spanning->chosen[node];
	Edge edge = chosen >= 0 ? spanning->edges[chosen] : (Edge){node, NO_NODE};

	if (edge_is_passable(edge, spanning->flags))
		return -1;
	if (spanning->flags[node].on_loop)
		return spanning->count + TOP_ON_LOOP;
	if (edge.parent >= 0)
		return spanning->count + TOP_BELOW_LOOP;
	return spanning->count + (edge.parent == NO_NODE ? TOP_ROOT : TOP_ORPHAN);
}

/* The items that are put into buckets are the nodes, for the tops, and then the edges. */
static Buckets
collect_siblings(const Spanning *spanning)
{
	int32 count = spanning->count;
	int32 *bucket_of = new_array(int32, (Size) count + spanning->edge_count);
	Buckets siblings;

	for (int32 node = 0; node < count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		bucket_of[node] = top_bucket(spanning, node);
	}
	for (int32 i = 0; i < spanning->edge_count; i++)
	{
		Edge edge = spanning->edges[i];

		CHECK_FOR_INTERRUPTS();
		bucket_of[count + i] = edge_is_passable(edge, spanning->flags) ? edge.parent : -1;
	}
	siblings = buckets_fill(count + TOP_KINDS, bucket_of, 1, count + spanning->edge_count);
	pfree(bucket_of);

	for (int32 i = 0; i < siblings.start[count]; i++)
	{
		CHECK_FOR_INTERRUPTS();
		siblings.items[i] = spanning->edges[siblings.items[i] - count].child;
	}
	return siblings;
}

static void
sort_bucket(Buckets siblings, int32 bucket, int32 parent, const SiblingSorter *sorter)
{
	int32 size = siblings.start[bucket + 1] - siblings.start[bucket];

	CHECK_FOR_INTERRUPTS();
	if (size > 0)
		sorter->sort(parent, siblings.items + siblings.start[bucket], size, sorter->argument);
}

Buckets
siblings_sort(const Spanning *spanning, const int32 *upward, const SiblingSorter *sorter)
{
	int32 count = spanning->count;
	Buckets siblings = collect_siblings(spanning);

	for (int32 position = 0; position < count; position++)
		sort_bucket(siblings, upward[position], upward[position], sorter);
	for (int kind = 0; kind < TOP_KINDS; kind++)
		sort_bucket(siblings, count + kind, NO_NODE, sorter);
	siblings.start[count + 1] = siblings.start[count + TOP_KINDS];
	return siblings;
}

/* The search goes depth first, and passes over a node for as long as it has another place. */
void
siblings_outline(Buckets siblings, int32 count, int32 *outline)
{
	int32 place_count = siblings.start[count + 1];
	int32 *places_left = new_zeroed_array(int32, count);
	int32 *stack = new_array(int32, place_count);
	int32 height = 0;
	int32 listed = 0;

	for (int32 i = 0; i < place_count; i++)
		places_left[siblings.items[i]]++;
	for (int32 i = place_count; i-- > siblings.start[count];)
		stack[height++] = siblings.items[i];

	while (height > 0)
	{
		int32 node = stack[--height];

		CHECK_FOR_INTERRUPTS();
		if (--places_left[node] > 0)
			continue;
		outline[listed++] = node;
		for (int32 i = siblings.start[node + 1]; i-- > siblings.start[node];)
			stack[height++] = siblings.items[i];
	}
	Assert(listed == count);
	pfree(places_left);
	pfree(stack);
}
