/*
 * Most new rows of a node change only its name or the like. Rows that follow each other with the
 * same parent and weight become one edge, so that such a node is no mover.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "hierarchy/dated_edges.h"
#include "hierarchy/edge_weights.h"
#include "hierarchy/history.h"

#define LOOKAHEAD 16

typedef struct EdgeList
{
	const Hierarchy *hierarchy;
	const SqlExpr *weight;
	const KeyColumn *weights;
	DatedEdge *edges;
	int32 count;
	int32 *latest; /* by parent, with the two kinds of no parent first: the last edge to it */
} EdgeList;

static bool
same_weight(Datum a, Datum b)
{
	return a == b || DatumGetBool(DirectFunctionCall2(numeric_eq, a, b));
}

/* Returns false if the row must stay an edge of its own. */
static bool
extend_edge(const EdgeList *list, DatedEdge *earlier, const DatedEdge *edge, Edge as_read)
{
	if (earlier->span.end < edge->span.start)
		return false;
	if (edge->weight != 0 && earlier->span.end > edge->span.start)
	{
		check_repeated_weight(list->hierarchy->edges, as_read, earlier->weight, edge->weight);
		if (list->hierarchy->shape->edges != NULL)
			return false;
	}
	if (!same_weight(earlier->weight, edge->weight))
		return false;
	earlier->span.end = Max(earlier->span.end, edge->span.end);
	return true;
}

static inline void
add_row(EdgeList *list, int32 node, int32 row, int32 first_edge, bool is_only)
{
	const Hierarchy *hierarchy = list->hierarchy;
	const History *history = hierarchy->history;
	Edge as_read = {history->children[row], history->parents[row]};
	DatedEdge edge = {history->spans[row], .child = node,
					  .parent = as_read.parent >= 0 ? hierarchy->renumbered[as_read.parent]
													: Max(as_read.parent, MISSING_NODE)};

	if (edge.span.end <= edge.span.start)
		return;
	if (list->weight != NULL && edge.parent >= 0)
		edge.weight = row_weight(hierarchy->edges, as_read, list->weight, list->weights, row);
	if (!is_only)
	{
		int32 *latest = &list->latest[edge.parent - MISSING_NODE];

		if (*latest > first_edge && extend_edge(list, &list->edges[*latest - 1], &edge, as_read))
			return;
		*latest = list->count + 1;
	}
	list->edges[list->count++] = edge;
}

/* A node's rows lie three scattered reads away from it. */
static inline void
prefetch_rows(const Hierarchy *hierarchy, int32 node)
{
	const History *history = hierarchy->history;
	const Buckets *rows = &history->rows_of_node;
	const int32 *read_as = hierarchy->forest->read_as + node;
	int32 near;

	if (node + 3 * LOOKAHEAD >= hierarchy->forest->count)
		return;
	prefetch(&rows->start[read_as[3 * LOOKAHEAD]]);
	prefetch(&rows->items[rows->start[read_as[2 * LOOKAHEAD]]]);
	near = rows->start[read_as[LOOKAHEAD]];
	if (near == rows->start[read_as[LOOKAHEAD] + 1])
		return;
	prefetch(&history->spans[rows->items[near]]);
	prefetch(&history->parents[rows->items[near]]);
}

static AbsentParent
absent_parent(const Shape *shape)
{
	if (shape->missing_parents == MISSING_PARENTS_ADD)
		return ABSENT_IS_ADDED;
	return shape->missing_parents == MISSING_PARENTS_ROOT ? ABSENT_MAKES_ROOT : ABSENT_MAKES_ORPHAN;
}

Timeline *
timeline_of_history(const Hierarchy *hierarchy, const SqlExpr *weight, const KeyColumn *column)
{
	const Forest *forest = hierarchy->forest;
	const Buckets *rows = &hierarchy->history->rows_of_node;
	EdgeList list = {hierarchy, weight, column, new_array(DatedEdge, hierarchy->edges->rows),
					 .latest = new_zeroed_array(int32, forest->count - MISSING_NODE)};
	Timeline *timeline;

	for (int32 node = 0; node < forest->count; node++)
	{
		const int32 *bounds = &rows->start[forest->read_as[node]];
		int32 first_edge = list.count;

		CHECK_FOR_INTERRUPTS();
		prefetch_rows(hierarchy, node);
		for (int32 i = bounds[0]; i < bounds[1]; i++)
			add_row(&list, node, rows->items[i], first_edge, bounds[1] - bounds[0] == 1);
	}
	pfree(list.latest);
	timeline = timeline_build(
		&(TimelineSource){forest->count, list.edges, list.count,
						  shape_has_dated_nodes(hierarchy->shape), absent_parent(hierarchy->shape),
						  weight ? NumericGetDatum(int64_to_numeric(1)) : (Datum) 0});
	pfree(list.edges);
	return timeline;
}

void
timeline_anchor_rows(const Hierarchy *hierarchy, Timeline *timeline)
{
	const History *history = hierarchy->history;
	int32 rows = hierarchy->edges->rows;
	int32 *nodes = new_array(int32, rows);

	for (int32 row = 0; row < rows; row++)
		nodes[row] = history->children[row] == NO_KEY
						 ? NO_NODE
						 : hierarchy->renumbered[history->children[row]];
	timeline_add_rows(timeline, nodes, history->spans, rows);
	pfree(nodes);
}

bool *
anchors_ever_below(const Hierarchy *hierarchy, const Timeline *timeline, const bool *nodes)
{
	const History *history = hierarchy->history;
	const Forest *forest = hierarchy->forest;
	bool *marked = new_zeroed_array(bool, timeline->anchor_count);

	memcpy(marked, nodes, forest->count * sizeof(bool));
	hierarchy_mark_reached(hierarchy, history->parents, history->children, 1,
						   hierarchy->edges->rows, marked);
	for (Size anchor = forest->count; anchor < timeline->anchor_count; anchor++)
	{
		int32 node = history->children[anchor - forest->count];

		marked[anchor] = node != NO_KEY && marked[hierarchy->renumbered[node]];
	}
	return marked;
}
