/*
 * Where the routes above a set of nodes run and meet.
 *
 * The ancestors of any nodes are the union of some paths to the top of the spanning forest. The
 * nodes where those paths start are the set's cover. A tree needs no more than the set itself;
 * each junction above it, a node with a parent besides its spanning one, adds its other parents.
 */
#ifndef HIERROLL_FOREST_LINEAGE_H
#define HIERROLL_FOREST_LINEAGE_H

#include "forest/forest.h"
#include "forest/nodeset.h"

typedef struct BlockMinima
{
	int32 from_start; /* the lowest parent from the start of the node's block up to it */
	int32 to_end;
} BlockMinima;

typedef struct Lineage
{
	const Forest *forest;
	BlockMinima *minima;
	int32 blocks;
	int32 *spans; /* row k has the lowest parent in each run of 2^k blocks */

	/* These are used only if the forest has junctions. */
	int32 *junction; /* the nearest at or above each node in the spanning forest, or NO_NODE */
	bool *seen;
	NodeSet passed; /* the junctions at or above the last set that was not its own cover */
	NodeSet cover;
} Lineage;

extern Lineage *lineage_create(const Forest *forest);

/* The lowest common ancestor in the spanning forest of a < b, or NO_NODE. Constant time. */
extern int32 lineage_meet(const Lineage *lineage, int32 a, int32 b);

/* The same as lineage_cover, but it gives up and returns 0 after following `limit` parents. */
extern int32 lineage_cover_within(Lineage *lineage, const int32 *nodes, int32 count, Size limit,
								  const int32 **cover);

/* The set must be sorted and distinct. So is its cover, which lasts until the next call. */
static inline int32
lineage_cover(Lineage *lineage, const int32 *nodes, int32 count, const int32 **cover)
{
	return lineage_cover_within(lineage, nodes, count, SIZE_MAX, cover);
}

static inline void
lineage_prefetch(const Lineage *lineage, int32 node)
{
	prefetch(&lineage->minima[node]);
	if (lineage->junction != NULL)
		prefetch(&lineage->junction[node]);
}

/* Whether the set is its own cover. */
static inline bool
lineage_is_plain(const Lineage *lineage, const int32 *nodes, int32 count)
{
	if (lineage->junction == NULL)
		return true;
	for (int32 i = 0; i < count; i++)
		if (lineage->junction[nodes[i]] != NO_NODE)
			return false;
	return true;
}

/* Whether `above` is the node itself or over it in the spanning forest. */
static inline bool
lineage_contains(const Lineage *lineage, int32 above, int32 node)
{
	return above == node || (above < node && lineage_meet(lineage, above, node) == above);
}

#endif
