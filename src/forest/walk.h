/* Lists a node's ancestors or descendants, each once, with its shortest distance. */
#ifndef HIERROLL_FOREST_WALK_H
#define HIERROLL_FOREST_WALK_H

#include "forest/forest.h"

typedef struct Walk
{
	/* The last walk: the node itself, then the others, nearest first. */
	int32 *nodes;
	int32 *distances;

	const Forest *forest;
	bool *seen;
	Buckets children; /* only in a walk downward */
} Walk;

extern Walk *walk_create_upward(const Forest *forest);
extern Walk *walk_create_downward(const Forest *forest);

/* Returns the number of nodes reached, at least 1. */
extern int32 walk_from(Walk *walk, int32 node);

#endif
