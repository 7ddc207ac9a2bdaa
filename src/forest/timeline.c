/*
 * Decides which nodes are movers, and numbers the pieces.
 *
 * A node stays in its parent's piece only if one edge holds for all of its life, and the parent
 * exists all that time. So a fact whose own node exists needs no further test within a piece.
 * Nothing passes through a loop, so every edge that could be on one, or lead into one, is cut too.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/loops.h"
#include "forest/timeline.h"
#include "pg/memory.h"

typedef struct Cutting
{
	const TimelineSource *source;
	Timeline *timeline;
	int32 *first_edge; /* by node, and one more */
	bool *moves;	   /* by node */
	Size gap_capacity;
} Cutting;

static void
find_life(Cutting *cutting, int32 node)
{
	Timeline *timeline = cutting->timeline;
	const DatedEdge *edge = cutting->source->edges + cutting->first_edge[node];
	const DatedEdge *end = cutting->source->edges + cutting->first_edge[node + 1];
	Anchor *anchor = &timeline->anchors[node];

	*anchor = (Anchor){ALL_TIME, .first_gap = timeline->gap_count};
	if (!cutting->source->nodes_are_dated)
		return;
	anchor->life = edge < end ? edge->span : (Span){0};
	for (; edge < end; edge++)
	{
		if (edge->span.start > anchor->life.end)
		{
			reserve_array(timeline->gaps, cutting->gap_capacity, timeline->gap_count + 1);
			timeline->gaps[timeline->gap_count++] = (Span){anchor->life.end, edge->span.start};
			anchor->gap_count++;
		}
		anchor->life.end = Max(anchor->life.end, edge->span.end);
	}
}

/* The first of the anchor's gaps that ends after the moment, or else the end of them. */
static const Span *
next_gap(const Timeline *timeline, const Anchor *anchor, Moment moment)
{
	int32 low = anchor->first_gap;

	for (int32 high = low + anchor->gap_count; low < high;)
	{
		int32 middle = low + (high - low) / 2;

		if (timeline->gaps[middle].end <= moment)
			low = middle + 1;
		else
			high = middle;
	}
	return low < anchor->first_gap + anchor->gap_count ? &timeline->gaps[low] : NULL;
}

bool
anchor_is_in_gap(const Timeline *timeline, const Anchor *anchor, Moment moment)
{
	const Span *gap = next_gap(timeline, anchor, moment);

	return gap != NULL && gap->start <= moment;
}

static bool
exists_throughout(const Timeline *timeline, int32 node, Span span)
{
	const Anchor *anchor = &timeline->anchors[node];
	const Span *gap = next_gap(timeline, anchor, span.start);

	return anchor->life.start <= span.start && span.end <= anchor->life.end &&
		   (gap == NULL || gap->start >= span.end);
}

static void
find_movers(Cutting *cutting)
{
	const TimelineSource *source = cutting->source;

	for (const DatedEdge *edge = source->edges; edge < source->edges + source->edge_count; edge++)
	{
		Span life = cutting->timeline->anchors[edge->child].life;

		CHECK_FOR_INTERRUPTS();
		if (cutting->first_edge[edge->child + 1] - cutting->first_edge[edge->child] > 1 ||
			edge->span.start != life.start || edge->span.end != life.end)
			cutting->moves[edge->child] = true;
		if (edge->parent < 0 || exists_throughout(cutting->timeline, edge->parent, edge->span))
			continue;

		/* An added parent is a root, so its own edge must be asked whether it holds. */
		cutting->moves[edge->child] = true;
		cutting->moves[edge->parent] |= source->absent_parent == ABSENT_IS_ADDED;
	}
}

static void
cut_around_loops(Cutting *cutting)
{
	const TimelineSource *source = cutting->source;
	Edge *edges = new_array(Edge, source->edge_count);
	NodeFlags *flags = new_zeroed_array(NodeFlags, source->node_count);

	for (int32 i = 0; i < source->edge_count; i++)
		edges[i] = (Edge){source->edges[i].child, source->edges[i].parent};
	mark_loops(source->node_count, edges, source->edge_count, flags);
	for (int32 i = 0; i < source->edge_count; i++)
		if (edges[i].parent >= 0 && flags[edges[i].parent].on_loop)
			cutting->moves[edges[i].child] = true;
	pfree(edges);
	pfree(flags);
}

/* Finds the top of each node's piece. Returns false if fixed edges make a loop. */
static bool
find_tops(const Cutting *cutting)
{
	const int32 unknown = FIXED_ORPHAN - 1;
	const int32 passing = FIXED_ORPHAN - 2;
	const TimelineSource *source = cutting->source;
	Anchor *anchors = cutting->timeline->anchors;
	int32 *parents = new_array(int32, source->node_count);
	int32 movers = 0;
	bool has_loop = false;

	for (int32 node = 0; node < source->node_count; node++)
	{
		bool has_edge = cutting->first_edge[node] < cutting->first_edge[node + 1];

		parents[node] = has_edge ? source->edges[cutting->first_edge[node]].parent : NO_NODE;
		if (cutting->moves[node])
			anchors[node].mover = movers++;
		else if (parents[node] < 0)
			anchors[node].mover = parents[node] == NO_NODE ? FIXED_ROOT : FIXED_ORPHAN;
		else
			anchors[node].mover = unknown;
	}
	for (int32 node = 0; node < source->node_count && !has_loop; node++)
	{
		int32 top = node;

		CHECK_FOR_INTERRUPTS();
		for (; anchors[top].mover == unknown; top = parents[top])
			anchors[top].mover = passing;
		has_loop = anchors[top].mover == passing;
		for (int32 below = node; below != top && !has_loop; below = parents[below])
			anchors[below].mover = anchors[top].mover;
	}
	pfree(parents);
	cutting->timeline->mover_count = movers;
	return !has_loop;
}

/* Whether the pieces lead back to each other, if times are left aside. */
static bool
movers_may_loop(const Cutting *cutting)
{
	const TimelineSource *source = cutting->source;
	const Timeline *timeline = cutting->timeline;
	NodeFlags *flags = new_zeroed_array(NodeFlags, timeline->mover_count);
	Edge *edges = new_array(Edge, 1);
	Size capacity = 1;
	int32 count = 0;
	bool found = false;

	for (const DatedEdge *edge = source->edges; edge < source->edges + source->edge_count; edge++)
	{
		if (!cutting->moves[edge->child] || edge->parent < 0)
			continue;
		reserve_array(edges, capacity, count + 1);
		edges[count] =
			(Edge){timeline->anchors[edge->child].mover, timeline->anchors[edge->parent].mover};
		found |= edges[count].child == edges[count].parent;
		count++;
	}
	mark_loops(timeline->mover_count, edges, count, flags);
	for (Size mover = 0; mover < timeline->mover_count; mover++)
		found |= flags[mover].on_loop;
	pfree(edges);
	pfree(flags);
	return found;
}

/* The entries are numbered after the nodes. Returns how many there are of both. */
static int32
list_exits(const Cutting *cutting)
{
	const TimelineSource *source = cutting->source;
	Timeline *timeline = cutting->timeline;
	int32 *entries = new_zeroed_array(int32, source->node_count);
	int32 places = source->node_count;
	Size capacity = 0;
	int32 count = 0;

	timeline->first_exit = new_zeroed_array(int32, timeline->mover_count + 1);
	for (int32 node = 0; node < source->node_count; node++)
	{
		Moment reach = OPEN_START;

		if (!cutting->moves[node])
			continue;
		CHECK_FOR_INTERRUPTS();
		for (int32 i = cutting->first_edge[node]; i < cutting->first_edge[node + 1]; i++)
		{
			const DatedEdge *edge = &source->edges[i];

			if (edge->parent >= 0 && entries[edge->parent] == 0)
				entries[edge->parent] = places++;
			reach = Max(reach, edge->span.end);
			reserve_array(timeline->exits, capacity, count + 1);
			timeline->exits[count++] = (Exit){edge->span, reach, edge->weight, edge->parent,
											  edge->parent >= 0 ? entries[edge->parent] : NO_NODE};
		}
		timeline->first_exit[timeline->anchors[node].mover + 1] = count;
	}
	pfree(entries);
	return places;
}

static void
number_pieces(const Cutting *cutting, int32 places)
{
	const TimelineSource *source = cutting->source;
	Timeline *timeline = cutting->timeline;
	Exit *exits_end = timeline->exits + timeline->first_exit[timeline->mover_count];
	Edge *edges = new_array(Edge, places);
	Datum *weights = source->unit_weight ? new_array(Datum, places) : NULL;
	int32 *renumbered = new_array(int32, places);

	for (int32 place = 0; place < places; place++)
	{
		const DatedEdge *fixed = NULL;

		if (place < source->node_count && !cutting->moves[place] &&
			cutting->first_edge[place] < cutting->first_edge[place + 1])
			fixed = &source->edges[cutting->first_edge[place]];
		edges[place] = (Edge){place, fixed ? Max(fixed->parent, NO_NODE) : NO_NODE};
		if (weights != NULL)
			weights[place] = fixed ? fixed->weight : source->unit_weight;
	}
	for (const Exit *exit = timeline->exits; exit < exits_end; exit++)
		if (exit->parent >= 0)
			edges[exit->entry].parent = exit->parent;

	timeline->pieces = forest_build(places, edges, places, NULL, NULL, NULL, renumbered);
	timeline->weights = weights;
	timeline->node_at = timeline->pieces->read_as;
	for (int32 place = 0; place < places; place++)
		if (timeline->node_at[place] >= source->node_count)
			timeline->node_at[place] = NO_NODE;
	for (int32 node = 0; node < source->node_count; node++)
		timeline->anchors[node].place = renumbered[node];
	for (Exit *exit = timeline->exits; exit < exits_end; exit++)
		if (exit->parent >= 0)
			exit->entry = renumbered[exit->entry];
	pfree(edges);
	pfree(renumbered);
}

Timeline *
timeline_build(const TimelineSource *source)
{
	Timeline *timeline = palloc0(sizeof(Timeline));
	Cutting cutting = {source, timeline, new_array(int32, source->node_count + 1),
					   new_zeroed_array(bool, source->node_count)};

	timeline->absent_parent = source->absent_parent;
	timeline->anchor_count = source->node_count;
	timeline->anchors = new_array(Anchor, source->node_count);
	cutting.first_edge[0] = 0;
	for (int32 node = 0, edge = 0; node < source->node_count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		while (edge < source->edge_count && source->edges[edge].child == node)
			edge++;
		cutting.first_edge[node + 1] = edge;
		find_life(&cutting, node);
	}

	find_movers(&cutting);
	if (!find_tops(&cutting) || movers_may_loop(&cutting))
	{
		cut_around_loops(&cutting);
		find_tops(&cutting);
	}
	number_pieces(&cutting, list_exits(&cutting));
	pfree(cutting.first_edge);
	pfree(cutting.moves);
	return timeline;
}

void
timeline_add_rows(Timeline *timeline, const int32 *node_of_row, const Span *spans, int32 rows)
{
	Size capacity = timeline->anchor_count;

	reserve_array(timeline->anchors, capacity, timeline->anchor_count + rows);
	for (int32 row = 0; row < rows; row++)
	{
		const Anchor *node = node_of_row[row] >= 0 ? &timeline->anchors[node_of_row[row]] : NULL;

		CHECK_FOR_INTERRUPTS();
		timeline->anchors[timeline->anchor_count++] =
			node ? (Anchor){spans[row], node->place, node->mover} : (Anchor){0};
	}
}

void
timeline_send(const Timeline *timeline, Spool *spool)
{
	Assert(timeline->weights == NULL);
	forest_send(timeline->pieces, spool);
	spool_write(spool, &timeline->absent_parent, sizeof(AbsentParent));
	spool_write_array(spool, timeline->anchors, timeline->anchor_count, sizeof(Anchor));
	spool_write_array(spool, timeline->gaps, timeline->gap_count, sizeof(Span));
	spool_write_array(spool, timeline->first_exit, timeline->mover_count + 1, sizeof(int32));
	spool_write_array(spool, timeline->exits, timeline->first_exit[timeline->mover_count],
					  sizeof(Exit));
}

Timeline *
timeline_receive(Spool *spool)
{
	Timeline *timeline = palloc0(sizeof(Timeline));

	timeline->pieces = forest_receive(spool);
	spool_read(spool, &timeline->absent_parent, sizeof(AbsentParent));
	timeline->anchors = spool_read_array(spool, &timeline->anchor_count, sizeof(Anchor));
	timeline->gaps = spool_read_array(spool, &timeline->gap_count, sizeof(Span));
	timeline->first_exit = spool_read_array(spool, &timeline->mover_count, sizeof(int32));
	timeline->mover_count--;
	timeline->exits = spool_read_array(spool, NULL, sizeof(Exit));
	return timeline;
}
