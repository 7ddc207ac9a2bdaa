/*
 * Exact sums of any numerics.
 *
 * Nearly all values go into one set of integer totals, with a common number of places. Those that
 * do not fit are totalled as numerics. NaN and the infinities cannot be taken off again once
 * added, so they are counted instead.
 */
#ifndef HIERROLL_FOLD_EXACT_SUMS_H
#define HIERROLL_FOLD_EXACT_SUMS_H

#include "fold/aggregate.h"
#include "fold/subtree_totals.h"

typedef enum Lane
{
	LANE_DIGITS,
	LANE_WIDE,
	LANE_NAN,
	LANE_PLUS_INFINITY,
	LANE_MINUS_INFINITY,
	LANES
} Lane;

typedef struct Sums
{
	Totals lanes[LANES];
	int places;
	int128 magnitude; /* of all the digits added, so a bound on any total */
	bool digits_only;

	/*
	 * While each fact has one node and no group, digits are first summed here, by node. These sums
	 * are half the size of cells, so they miss the cache far less. They end up in CELLS_LINKED.
	 */
	int64 *narrow;
} Sums;

extern Sums *sums_create(const Forest *forest, bool grouped, List **tables);
extern void sums_add_slowly(Sums *sums, Lineage *lineage, const Fact *fact, const Amount *amount);
extern void sums_add_amounts(Sums *sums, Lineage *lineage, const Fact *facts, int count);

/* Moves the narrow sums into their cells. Call it before cell_table_end_updates. */
extern void sums_flush(Sums *sums);

extern void sums_sweep(Sums *sums, Lineage *lineage, const Slice *slice);

/* A node's own, child and total sums. Before the sweep, only the first is right. */
extern void sums_values(const Sums *sums, int32 node, int scale, Numeric *values);

/* The same, for sums of small integers. */
extern void sums_integers(const Sums *sums, int32 node, int128 *values);

extern void sums_send(Sums *sums, Spool *spool);
extern void sums_receive(Sums *sums, Spool *spool, const int32 *groups);

/* Counts the amount in, if its digits can be added as they are. */
static inline bool
sums_take_as_is(Sums *sums, const Amount *amount)
{
	int128 magnitude = sums->magnitude + magnitude_of(amount->digits);

	if (unlikely(amount->places != sums->places || amount->wide != NULL ||
				 magnitude >= MAX_MAGNITUDE))
		return false;
	sums->magnitude = magnitude;
	return true;
}

static inline void
sums_add(Sums *sums, Lineage *lineage, const Fact *fact, const Amount *amount)
{
	Assert(fact->node_count == 1 || (fact->node_count > 1 && lineage != NULL));
	if (sums_take_as_is(sums, amount))
		totals_add_integer(&sums->lanes[LANE_DIGITS], lineage, fact, amount->digits);
	else
		sums_add_slowly(sums, lineage, fact, amount);
}

#endif
