/* The nodes that one group has rows for: those with its facts, and all their ancestors. */
#ifndef HIERROLL_FOLD_SLICE_H
#define HIERROLL_FOLD_SLICE_H

#include "forest/forest.h"
#include "forest/nodeset.h"

typedef struct Slice
{
	const Forest *forest;
	NodeSet members; /* once closed, each comes before its descendants */
	bool *is_member;
	int32 *by_rank;
} Slice;

/* Without groups, the slice is the whole forest and never changes. */
extern void slice_init(Slice *slice, const Forest *forest, bool grouped);

/* Adds the members' ancestors, and puts them all in order. */
extern void slice_close(Slice *slice);
extern void slice_clear(Slice *slice);

/* This does not branch, because a node is a member already at random. */
static inline void
slice_add(Slice *slice, int32 node)
{
	nodeset_add(&slice->members, node);
	slice->members.count -= slice->is_member[node];
	slice->is_member[node] = true;
}

#endif
