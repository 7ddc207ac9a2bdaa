#ifndef HIERROLL_LOOPS_H
#define HIERROLL_LOOPS_H

#include "forest/buckets.h"
#include "forest/forest.h"

/* Sets on_loop for each node that is its own ancestor. `above` holds each node's edges. */
extern void mark_loops(int32 count, const Edge *edges, Buckets above, NodeFlags *flags);

#endif
