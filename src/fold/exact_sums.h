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
#include "fold/word_queue.h"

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
	int128 magnitude; /* of all the digits added at all their nodes, so a bound on any total */
	int128 max_magnitude;
	bool digits_only;

	/*
	 * Without groups, most digits are first summed here, by node. These sums are half the size of
	 * cells, so they miss the cache far less. They end up in CELLS_LINKED.
	 */
	int64 *narrow;
	WordQueue for_narrow;
} Sums;

extern Sums *sums_create(const Forest *forest, bool grouped, List **tables);
extern void sums_add_slowly(Sums *sums, Lineage *lineage, const Fact *fact, const Amount *amount);
extern void sums_add_amounts(Sums *sums, Lineage *lineage, const Fact *facts, int count);
extern void sums_add_counts(Sums *sums, Lineage *lineage, const Fact *facts, int count);

/* Takes an amount off the totals of a node and of those above it. */
extern void sums_take_back(Sums *sums, int32 group, int32 node, const Amount *amount);

/* Moves the narrow sums into their cells. Call it before cell_table_end_updates. */
extern void sums_flush(Sums *sums);

extern void sums_sweep(Sums *sums, Lineage *lineage, const Slice *slice);

/* A node's own, child and total sums. Before the sweep, only the first is right. */
extern void sums_values(const Sums *sums, int32 node, int scale, Numeric *values);

/* The same, as digits with sums->places. They are the whole sums if sums->digits_only. */
extern void sums_integers(const Sums *sums, int32 node, int128 *values);

extern void sums_send(Sums *sums, Spool *spool);
extern void sums_receive(Sums *sums, Spool *spool, const int32 *groups);

/* Counts digits in that go to that many nodes, if there is room for them. */
static inline bool
sums_admit(Sums *sums, int128 digits, int32 node_count)
{
	uint128 magnitude = magnitude_of(digits);

	if (unlikely(magnitude >= MAX_MAGNITUDE))
		return false;
	magnitude = sums->magnitude + magnitude * (uint32) node_count;
	if (unlikely(magnitude >= sums->max_magnitude))
		return false;
	sums->magnitude = magnitude;
	return true;
}

static inline void
sums_add(Sums *sums, Lineage *lineage, const Fact *fact, const Amount *amount)
{
	int128 digits;

	Assert(fact->node_count == 1 || (fact->node_count > 1 && lineage != NULL));
	if (amount_digits_at(amount, sums->places, &digits) &&
		sums_admit(sums, digits, fact->node_count))
		totals_add_integer(&sums->lanes[LANE_DIGITS], lineage, fact, digits);
	else
		sums_add_slowly(sums, lineage, fact, amount);
}

#endif
