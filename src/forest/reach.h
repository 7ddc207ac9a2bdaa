/*
 * Which ancestors each of a batch of sets of nodes has, found for the whole batch in one pass.
 *
 * The answer is given for just the points where it can change along a spanning route: the batch's
 * cover, the junctions above it, and where those meet. Each point has a bit for each set.
 */
#ifndef HIERROLL_FOREST_REACH_H
#define HIERROLL_FOREST_REACH_H

#include "forest/lineage.h"

#define REACH_WORDS 4
#define REACH_BATCH (64 * REACH_WORDS)

typedef struct ReachPoint
{
	/* Bit i says that set i has a node at or below the point. That holds up to `above`. */
	uint64 below[REACH_WORDS];
	int32 node;
	int32 above;   /* the next point on its spanning route, or NO_NODE */
	int32 waiting; /* the points that have yet to pass their bits to it */
} ReachPoint;

typedef struct Reach
{
	Lineage *lineage;
	ReachPoint *points;
	Size capacity;
	int32 *point_of; /* by node; it is valid only for the points of the last batch */
	NodeSet nodes;

	/* These are the sets of the batch, one after another. */
	int set_count;
	Size set_ends[REACH_BATCH];
	NodeSet members;
} Reach;

/* The forest must have junctions. */
extern Reach *reach_create(Lineage *lineage);

/* Adds a set that is not its own cover. Returns false if the batch can take no more after it. */
extern bool reach_add(Reach *reach, const int32 *nodes, int32 count);

/* Fills reach->points, returns how many there are, and begins a new batch. */
extern int32 reach_find(Reach *reach);

#endif
