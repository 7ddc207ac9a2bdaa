/*
 * A hierarchy over time, as one forest.
 *
 * The hierarchy is cut above each mover, a node whose way up depends on the time. The pieces are
 * fixed, so facts are folded in them as in any forest. A fact that reaches a mover is posted again
 * under the parent that held at its time. For that, such a parent has an entry: a leaf below it
 * that stands for no node, so that what is posted there counts as a child's.
 */
#ifndef HIERROLL_FOREST_TIMELINE_H
#define HIERROLL_FOREST_TIMELINE_H

#include "forest/forest.h"
#include "pg/moment.h"

/* In place of a mover, these say how a piece ends that has none. */
#define FIXED_ROOT (-1)
#define FIXED_ORPHAN (-2)

typedef struct DatedEdge
{
	Span span;
	Datum weight;
	int32 child;
	int32 parent; /* NO_NODE makes the child a root, and MISSING_NODE an orphan */
} DatedEdge;

/* What it means for a child if its parent does not exist at the time. */
typedef enum AbsentParent
{
	ABSENT_MAKES_ORPHAN,
	ABSENT_MAKES_ROOT,
	ABSENT_IS_ADDED
} AbsentParent;

/* What a fact is linked to: a node, or one row of it. The nodes come first. */
typedef struct Anchor
{
	Span life;
	int32 place; /* its number in the pieces */
	int32 mover; /* at the top of its piece */
	int32 first_gap;
	int32 gap_count;
} Anchor;

/* An edge above a mover. */
typedef struct Exit
{
	Span span;
	Moment reach; /* the latest end among this and the mover's earlier exits */
	Datum weight;
	int32 parent;
	int32 entry; /* a place */
} Exit;

typedef struct Timeline
{
	const Forest *pieces;
	const Datum *weights; /* by edge of the pieces; NULL without a weight */
	int32 *node_at;		  /* by place; NO_NODE at an entry */
	AbsentParent absent_parent;

	Anchor *anchors;
	Size anchor_count;
	Span *gaps; /* in the anchors' lives, in order */
	Size gap_count;
	int32 *first_exit; /* by mover, and one more; each mover's are in the order of their starts */
	Size mover_count;
	Exit *exits;
} Timeline;

typedef struct TimelineSource
{
	int32 node_count;
	const DatedEdge *edges; /* by child, and then by start; none is empty */
	int32 edge_count;
	bool nodes_are_dated; /* a node exists only while it has an edge, be that to NO_NODE */
	AbsentParent absent_parent;
	Datum unit_weight; /* 0 without a weight */
} TimelineSource;

extern Timeline *timeline_build(const TimelineSource *source);

/* Adds an anchor for each row of the nodes. That of a row without a node is never used. */
extern void timeline_add_rows(Timeline *timeline, const int32 *node_of_row, const Span *spans,
							  int32 rows);

/* The copy has no weights, and is enough to climb and to take in facts. */
extern void timeline_send(const Timeline *timeline, Spool *spool);
extern Timeline *timeline_receive(Spool *spool);

extern bool anchor_is_in_gap(const Timeline *timeline, const Anchor *anchor, Moment moment);

static inline bool
anchor_exists(const Timeline *timeline, const Anchor *anchor, Moment moment)
{
	return span_holds(anchor->life, moment) &&
		   (likely(anchor->gap_count == 0) || !anchor_is_in_gap(timeline, anchor, moment));
}

#endif
