/* Follows the exits that hold, breadth first. Only where routes meet does that order not do. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/climb.h"
#include "forest/loops.h"
#include "pg/memory.h"

Climb *
climb_create(const Timeline *timeline)
{
	Climb *climb = palloc0(sizeof(Climb));

	climb->timeline = timeline;
	climb->arrival_of = new_zeroed_array(int32, timeline->mover_count);

	/* Allocating now ties the arrays to this context, wherever they grow. */
	reserve_array(climb->steps, climb->step_capacity, 1);
	reserve_array(climb->spare, climb->spare_capacity, 1);
	reserve_array(climb->arrivals, climb->arrival_capacity, 1);
	reserve_array(climb->queue, climb->queue_capacity, 1);
	return climb;
}

static inline int32
arrive(Climb *climb, int32 mover)
{
	int32 known;

	if (mover < 0)
		return mover;
	known = climb->arrival_of[mover];
	if (known < climb->arrival_count && climb->arrivals[known].mover == mover)
	{
		climb->has_merged = true;
		return known;
	}
	reserve_array(climb->arrivals, climb->arrival_capacity, climb->arrival_count + 1);
	climb->arrivals[climb->arrival_count] = (Arrival){mover, .is_reached = true};
	return climb->arrival_of[mover] = climb->arrival_count++;
}

/* The first of the mover's exits that starts after the moment. */
static inline const Exit *
first_later_exit(const Timeline *timeline, int32 mover, Moment moment)
{
	int32 low = timeline->first_exit[mover];

	for (int32 high = timeline->first_exit[mover + 1]; low < high;)
	{
		int32 middle = low + (high - low) / 2;

		if (timeline->exits[middle].span.start <= moment)
			low = middle + 1;
		else
			high = middle;
	}
	return timeline->exits + low;
}

static inline int32
parent_at(const Timeline *timeline, const Exit *exit, Moment moment)
{
	if (exit->parent < 0 || timeline->absent_parent == ABSENT_IS_ADDED ||
		anchor_exists(timeline, &timeline->anchors[exit->parent], moment))
		return exit->parent;
	return timeline->absent_parent == ABSENT_MAKES_ROOT ? NO_NODE : MISSING_NODE;
}

static void
leave(Climb *climb, int32 from, Moment moment)
{
	const Timeline *timeline = climb->timeline;
	int32 mover = climb->arrivals[from].mover;
	const Exit *first = timeline->exits + timeline->first_exit[mover];
	int32 first_step = climb->step_count;
	bool has_exit = false;
	bool is_root = false;

	for (const Exit *end = first_later_exit(timeline, mover, moment);
		 end > first && end[-1].reach > moment; end--)
	{
		const Exit *exit = end - 1;
		int32 parent;

		if (exit->span.end <= moment)
			continue;
		has_exit = true;
		parent = parent_at(timeline, exit, moment);
		is_root |= parent == NO_NODE;
		if (parent < 0)
			continue;
		reserve_array(climb->steps, climb->step_capacity, climb->step_count + 1);
		climb->steps[climb->step_count++] =
			(ClimbStep){from, arrive(climb, timeline->anchors[parent].mover), exit};
	}
	climb->arrivals[from].first_step = first_step;
	climb->arrivals[from].step_count = climb->step_count - first_step;
	climb->arrivals[from].is_root = is_root || !has_exit;
}

static inline bool
is_passable(const ClimbStep *step, const NodeFlags *loops)
{
	return loops == NULL ||
		   (!loops[step->from].on_loop && (step->to < 0 || !loops[step->to].on_loop));
}

/* Leaves just the steps that are taken, in order. Returns false if an unmarked loop stops that. */
static bool
put_in_order(Climb *climb, const NodeFlags *loops)
{
	Arrival *arrivals = climb->arrivals;
	int32 queued = 0;
	int32 taken = 0;

	reserve_array(climb->queue, climb->queue_capacity, climb->arrival_count);
	reserve_array(climb->spare, climb->spare_capacity, climb->step_count);
	for (int32 i = 0; i < climb->arrival_count; i++)
	{
		arrivals[i].waiting = 0;
		arrivals[i].is_reached = i < climb->start_count && (loops == NULL || !loops[i].on_loop);
	}
	for (const ClimbStep *step = climb->steps; step < climb->steps + climb->step_count; step++)
		if (step->to >= 0 && is_passable(step, loops))
			arrivals[step->to].waiting++;
	for (int32 i = 0; i < climb->arrival_count; i++)
		if (arrivals[i].waiting == 0)
			climb->queue[queued++] = i;

	for (int32 position = 0; position < queued; position++)
	{
		const Arrival *from = &arrivals[climb->queue[position]];

		for (int32 i = from->first_step; i < from->first_step + from->step_count; i++)
		{
			const ClimbStep *step = &climb->steps[i];

			if (!is_passable(step, loops))
				continue;
			if (from->is_reached)
				climb->spare[taken++] = *step;
			if (step->to < 0)
				continue;
			arrivals[step->to].is_reached |= from->is_reached;
			if (--arrivals[step->to].waiting == 0)
				climb->queue[queued++] = step->to;
		}
	}
	if (queued < climb->arrival_count)
		return false;
	memcpy(climb->steps, climb->spare, taken * sizeof(ClimbStep));
	climb->step_count = taken;
	return true;
}

static pg_noinline void
stop_at_loops(Climb *climb)
{
	Edge *edges = new_array(Edge, climb->step_count);
	NodeFlags *loops = new_zeroed_array(NodeFlags, climb->arrival_count);

	for (int32 i = 0; i < climb->step_count; i++)
		edges[i] = (Edge){climb->steps[i].from, climb->steps[i].to};
	mark_loops(climb->arrival_count, edges, climb->step_count, loops);
	if (!put_in_order(climb, loops))
		elog(ERROR, "a loop was not marked");
	climb->status = NODE_CYCLE;
	pfree(edges);
	pfree(loops);
}

void
climb_from(Climb *climb, const int32 *anchors, int32 count, Moment moment)
{
	bool reaches_root = false;

	climb->step_count = climb->arrival_count = 0;
	climb->has_merged = false;
	climb->status = NODE_ORPHAN;
	for (int32 i = 0; i < count; i++)
		reaches_root |= arrive(climb, climb->timeline->anchors[anchors[i]].mover) == FIXED_ROOT;
	climb->start_count = climb->arrival_count;
	for (int32 from = 0; from < climb->arrival_count; from++)
	{
		CHECK_FOR_INTERRUPTS();
		leave(climb, from, moment);
	}
	if (climb->has_merged && !put_in_order(climb, NULL))
		stop_at_loops(climb);

	for (int32 i = 0; i < climb->arrival_count; i++)
		reaches_root |= climb->arrivals[i].is_root && climb->arrivals[i].is_reached;
	for (int32 i = 0; i < climb->step_count; i++)
		reaches_root |= climb->steps[i].to == FIXED_ROOT;
	if (reaches_root)
		climb->status = NODE_OK;
}
