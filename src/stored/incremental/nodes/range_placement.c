/*
 * A node keeps its range if its parent is the same and keeps its own. Any other has its whole
 * branch in the region, and that is numbered evenly into a gap in the parent's range.
 *
 * With order_by the region has all the siblings, and the gap is that between the two that the
 * branch comes between. Without, the branch goes after the last stored child.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "stored/branch_range.h"
#include "stored/gaps.h"
#include "stored/incremental/nodes/range_placement.h"

/* Siblings that are next to each other and need ranges. */
typedef struct SiblingRun
{
	int32 parent; /* the forest's count, for the tops */
	List *tops;	  /* of the branches, as ints */
	int64 places;
	int64 low; /* the numbers on either side */
	int64 high;
} SiblingRun;

typedef struct RangePlacement
{
	const HierarchyPair *pair;
	const Forest *forest;
	Buckets children;
	const int32 *descendants;
	const bool *restated; /* NULL without order_by */
	int64 *starts;
	int64 *ends;
	bool *is_kept;
	List *runs;
} RangePlacement;

static int64
start_of(const RangePlacement *placement, int32 node)
{
	return node == placement->forest->count ? 0 : placement->starts[node];
}

static int64
end_of(const RangePlacement *placement, int32 node)
{
	return node == placement->forest->count ? NUMBER_LIMIT : placement->ends[node];
}

static bool
stays_with_parent(const RangePlacement *placement, int32 node)
{
	return placement->starts[node] != NO_NUMBER &&
		   node_keeps_parent(placement->pair, VERSION_NOW, node);
}

/* The others are still in order, and so one of these stays if it lies between them. */
static void
keep_ordered_children(const RangePlacement *placement, const int32 *first, const int32 *end)
{
	const int32 *next_fixed = first;
	int64 low = 0;

	for (const int32 *child = first; child < end; child++)
	{
		if (!placement->is_kept[*child])
			continue;
		next_fixed = Max(next_fixed, child);
		while (next_fixed < end &&
			   (!placement->is_kept[*next_fixed] ||
				node_may_be_reordered(placement->pair, placement->restated, *next_fixed)))
			next_fixed++;
		if (next_fixed != child)
			placement->is_kept[*child] =
				placement->starts[*child] > low &&
				(next_fixed == end || placement->ends[*child] < placement->starts[*next_fixed]);
		if (placement->is_kept[*child])
			low = placement->ends[*child];
	}
}

static void
find_runs(RangePlacement *placement, int32 parent)
{
	const int32 *first = placement->children.items + placement->children.start[parent];
	const int32 *end = placement->children.items + placement->children.start[parent + 1];
	int64 low = start_of(placement, parent);
	SiblingRun *run = NULL;

	for (const int32 *child = first; child < end; child++)
		placement->is_kept[*child] = stays_with_parent(placement, *child);
	if (placement->restated != NULL)
		keep_ordered_children(placement, first, end);

	for (const int32 *child = first; child < end; child++)
	{
		if (placement->is_kept[*child] && placement->restated != NULL)
		{
			if (run != NULL)
				run->high = placement->starts[*child];
			run = NULL;
			low = placement->ends[*child];
		}
		if (placement->is_kept[*child])
			continue;
		if (run == NULL)
		{
			run = palloc(sizeof(SiblingRun));
			*run = (SiblingRun){parent, .low = low, .high = end_of(placement, parent)};
			placement->runs = lappend(placement->runs, run);
		}
		run->tops = lappend_int(run->tops, *child);
		run->places += 2 * ((int64) placement->descendants[*child] + 1);
	}
}

static void
move_runs_after_stored_children(const RefreshPlan *plan, const List *runs)
{
	int count = list_length(runs);
	int64 *lows = new_array(int64, count);
	int64 *highs = new_array(int64, count);

	for (int i = 0; i < count; i++)
	{
		lows[i] = ((SiblingRun *) list_nth(runs, i))->low;
		highs[i] = ((SiblingRun *) list_nth(runs, i))->high;
	}
	last_numbers_between(plan, lows, highs, count);
	for (int i = 0; i < count; i++)
		((SiblingRun *) list_nth(runs, i))->low = lows[i];
}

/* A branch is in preorder, and each node that is passed on the way up takes a place too. */
static int64
number_branch(const RangePlacement *placement, int32 top, int64 base, int64 step)
{
	const int32 *depth = placement->forest->depth;

	for (int32 node = top; node <= top + placement->descendants[top]; node++)
	{
		CHECK_FOR_INTERRUPTS();
		placement->starts[node] =
			base + step * (2 * (int64) (node - top) - (depth[node] - depth[top]) + 1);
		placement->ends[node] =
			placement->starts[node] + step * (2 * (int64) placement->descendants[node] + 1);
	}
	return placement->ends[top];
}

/* Where one node comes first or last among its siblings, the next is likely to do so too. */
static bool
number_run(const RangePlacement *placement, const SiblingRun *run)
{
	bool is_last = run->high == end_of(placement, run->parent);
	bool is_first = !is_last && run->low == start_of(placement, run->parent);
	int64 step = (run->high - run->low) / (run->places + 1);
	int64 base = run->low;
	ListCell *cell;

	if (step <= 0)
		return false;
	if (is_first || is_last)
		step = Max(step / BRANCH_GAP_DIVISOR, 1);
	step = Min(step, WIDEST_BRANCH_GAP);
	if (is_first)
		base = run->high - step * (run->places + 1);
	foreach (cell, run->tops)
		base = number_branch(placement, lfirst_int(cell), base, step);
	return true;
}

static FullGap *
describe_gap(const RangePlacement *placement, const SiblingRun *run)
{
	const Forest *forest = placement->forest;
	bool is_among_tops = run->parent == forest->count;
	FullGap *gap = palloc(sizeof(FullGap));
	int32 node = is_among_tops ? NO_NODE : run->parent;

	*gap = (FullGap){run->low, run->places, is_among_tops ? 1 : forest->depth[node] + 2};
	gap->around = new_array(NumberRange, gap->around_count);
	for (int i = 0; node != NO_NODE; node = forest->parent[node])
		gap->around[i++] = (NumberRange){placement->starts[node], placement->ends[node]};
	gap->around[gap->around_count - 1] = (NumberRange){0, NUMBER_LIMIT};
	return gap;
}

const FullGap *
ranges_place(const RefreshPlan *plan, const NodeDelta *delta, NodeNumbers *numbers)
{
	const Forest *forest = delta->pair->versions[VERSION_NOW]->forest;
	RangePlacement placement = {delta->pair, forest};
	ListCell *cell;

	if (!node_numbers_ranges(numbers, &placement.starts, &placement.ends))
		return NULL;
	placement.children = forest_children_and_tops(forest);
	placement.descendants = forest_descendant_counts(forest);
	placement.is_kept = new_zeroed_array(bool, forest->count);
	if (plan->stored->shape->order_by != NULL)
		placement.restated = node_delta_restated(delta);

	find_runs(&placement, forest->count);
	for (int32 node = 0; node < forest->count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		if (placement.is_kept[node])
			find_runs(&placement, node);
	}
	if (placement.restated == NULL && placement.runs != NIL)
		move_runs_after_stored_children(plan, placement.runs);
	foreach (cell, placement.runs)
		if (!number_run(&placement, lfirst(cell)))
			return describe_gap(&placement, lfirst(cell));
	return NULL;
}
