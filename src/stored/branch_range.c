/*
 * Keeps the stored ranges that still nest, and fits the other nodes into their gaps.
 *
 * A node keeps its range if its parent does, and the range lies inside the parent's and apart from
 * those of the siblings before it. Only a node with new ancestors fails that, and its row is
 * written anyway. Siblings have no order but that of their ranges, so the order of the source's
 * rows does not matter. A walk that passes each node on its way down and again on its way up then
 * meets the kept numbers in rising order.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/memory.h"
#include "stored/branch_range.h"
#include "stored/gaps.h"

/* A new node comes after its siblings, and the next one will too. */
static const GapRule branch_gaps = {.widest = 1000000000, .divisor = 16};

typedef struct Ranges
{
	const Forest *forest;
	int64 *starts;
	int64 *ends;
	Buckets children; /* the tops are the children of one more node, after the last */
	bool has_unnumbered;
} Ranges;

static Buckets
children_and_tops(const Forest *forest)
{
	int32 *parents = new_array(int32, forest->count);
	Buckets children;

	for (int32 node = 0; node < forest->count; node++)
		parents[node] = forest->parent[node] == NO_NODE ? forest->count : forest->parent[node];
	children = buckets_fill(forest->count + 1, parents, 1, forest->count);
	pfree(parents);
	return children;
}

/* Those without a number come last, since the subtraction takes them round to the highest. */
static int
compare_starts(const void *a, const void *b, void *starts)
{
	int32 one = *(const int32 *) a;
	int32 other = *(const int32 *) b;
	uint64 left = (uint64) ((const int64 *) starts)[one] - 1;
	uint64 right = (uint64) ((const int64 *) starts)[other] - 1;

	return left != right ? (left > right) - (left < right) : one - other;
}

static void
drop_range(Ranges *ranges, int32 node)
{
	ranges->starts[node] = ranges->ends[node] = NO_NUMBER;
	ranges->has_unnumbered = true;
}

/* Sorts the children by their ranges, and drops those that are not between low and high. */
static void
keep_nested_children(Ranges *ranges, int32 parent, int64 low, int64 high)
{
	int32 *first = ranges->children.items + ranges->children.start[parent];
	int32 *end = ranges->children.items + ranges->children.start[parent + 1];
	const int64 *starts = ranges->starts;
	const int64 *ends = ranges->ends;

	for (int32 *child = first; child < end; child++)
		if (starts[*child] <= low || ends[*child] <= starts[*child] || ends[*child] >= high)
			drop_range(ranges, *child);
	if (end - first > 1)
		qsort_interruptible(first, end - first, sizeof(int32), compare_starts, ranges->starts);
	for (int32 *child = first; child < end; child++)
		if (starts[*child] <= low)
			drop_range(ranges, *child);
		else
			low = ends[*child];
}

static int32 *
count_descendants(const Forest *forest)
{
	int32 *counts = new_zeroed_array(int32, forest->count);

	for (int32 node = forest->count; node-- > 0;)
		if (forest->parent[node] != NO_NODE)
			counts[forest->parent[node]] += counts[node] + 1;
	return counts;
}

/* Gives the children their places in the walk, from that one on. */
static void
place_children(const Ranges *ranges, const int32 *descendants, int32 parent, uint32 place,
			   uint32 *places)
{
	for (int32 i = ranges->children.start[parent]; i < ranges->children.start[parent + 1]; i++)
	{
		int32 child = ranges->children.items[i];

		places[child] = place;
		place += 2 * (uint32) descendants[child] + 2;
	}
}

static void
number_the_rest(const Ranges *ranges)
{
	int32 count = ranges->forest->count;
	int32 *descendants = count_descendants(ranges->forest);
	uint32 *places = new_array(uint32, count);
	int64 *walk = new_array(int64, 2 * (Size) count);

	place_children(ranges, descendants, count, 0, places);
	for (int32 node = 0; node < count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		place_children(ranges, descendants, node, places[node] + 1, places);
		walk[places[node]] = ranges->starts[node];
		walk[places[node] + 2 * (Size) descendants[node] + 1] = ranges->ends[node];
	}
	gaps_fill(walk, 2 * (int64) count, branch_gaps);
	for (int32 node = 0; node < count; node++)
	{
		ranges->starts[node] = walk[places[node]];
		ranges->ends[node] = walk[places[node] + 2 * (Size) descendants[node] + 1];
	}
	pfree(walk);
	pfree(places);
	pfree(descendants);
}

void
branch_ranges_mend(const Forest *forest, int64 *starts, int64 *ends)
{
	Ranges ranges = {forest, starts, ends, children_and_tops(forest)};

	Assert(forest->parents == NULL);
	keep_nested_children(&ranges, forest->count, 0, NUMBER_LIMIT);
	for (int32 node = 0; node < forest->count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		keep_nested_children(&ranges, node, starts[node], ends[node]);
	}
	if (ranges.has_unnumbered)
		number_the_rest(&ranges);
	buckets_free(ranges.children);
}
