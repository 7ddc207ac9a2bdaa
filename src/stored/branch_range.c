/*
 * Keeps the stored ranges that still nest, and fits the other nodes into their gaps.
 *
 * A node keeps its range if its parent does, and the range lies inside the parent's and apart from
 * those of the siblings before it. Without order_by, siblings have no order but that of their
 * ranges, so the order of the source's rows does not matter, and only a node with new ancestors
 * loses its range. A walk that passes each node on its way down and again on its way up then meets
 * the kept numbers in rising order.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/memory.h"
#include "stored/branch_range.h"
#include "stored/gaps.h"

typedef struct Ranges
{
	const Forest *forest;
	int64 *starts;
	int64 *ends;
	Buckets children;
	bool is_ordered;
	bool has_unnumbered;
} Ranges;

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

static void
keep_most_in_order(Ranges *ranges, const int32 *children, int32 count)
{
	bool are_rising = true;
	int64 *starts;

	for (int32 i = 1; i < count && are_rising; i++)
		are_rising = ranges->starts[children[i - 1]] < ranges->starts[children[i]];
	if (are_rising)
		return;
	starts = new_array(int64, count);
	for (int32 i = 0; i < count; i++)
		starts[i] = ranges->starts[children[i]];
	gaps_keep_rising(starts, count);
	for (int32 i = 0; i < count; i++)
		if (starts[i] == NO_NUMBER)
			drop_range(ranges, children[i]);
	pfree(starts);
}

/* Puts the children and their ranges in one order, and drops ranges outside low and high. */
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
	if (ranges->is_ordered)
		keep_most_in_order(ranges, first, end - first);
	else if (end - first > 1)
		qsort_interruptible(first, end - first, sizeof(int32), compare_starts, ranges->starts);
	for (int32 *child = first; child < end; child++)
		if (starts[*child] <= low)
			drop_range(ranges, *child);
		else
			low = ends[*child];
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
	int32 *descendants = forest_descendant_counts(ranges->forest);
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
	gaps_fill(walk, 2 * (int64) count,
			  (GapRule){WIDEST_BRANCH_GAP, ranges->is_ordered ? 1 : BRANCH_GAP_DIVISOR});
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
branch_ranges_mend(const Forest *forest, int64 *starts, int64 *ends, bool is_ordered)
{
	Ranges ranges = {forest, starts, ends, forest_children_and_tops(forest), is_ordered};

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
