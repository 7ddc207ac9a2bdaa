/*
 * Takes one fact up the tree of its time, as far as its counterparty lets it. The fold then does
 * the rest, within the pieces of the timeline; without history, the whole forest is one such.
 */
#ifndef HIERROLL_ROLLUP_ROUTER_H
#define HIERROLL_ROLLUP_ROUTER_H

#include "fold/fold.h"
#include "forest/climb.h"
#include "forest/lineage.h"
#include "pg/compat.h"

/* Where a fact enters a piece, and with how much of its amount. */
typedef struct Posting
{
	Amount amount;
	int32 place;
} Posting;

typedef struct Router
{
	const Forest *forest;	  /* the fold's */
	const Timeline *timeline; /* NULL without history; a fact's anchors are then places */
	const Datum *weights;	  /* by edge of that forest, or NULL */
	Lineage *lineage;		  /* NULL until it is needed */
	MemoryContext context;
	MemoryContext scratch; /* for what lasts as long as a batch */
	int scale;			   /* the largest among the amounts that were posted, before any weight */

	Climb *climb;
	Climb *other_climb;
	NodeSet anchors;
	NodeSet other_anchors;
	Amount *arriving;
	Size arriving_capacity;
	Size posting_capacity;

	/* router_find sets these. The first postings are those at the fact's own nodes. */
	NodeStatus status; /* always ok without history */
	Posting *postings;
	int32 posting_count;
	int32 own_count;
	int32 last_counted;		 /* the posting in whose piece it meets its counterparty */
	int32 meeting;			 /* the place where it does, or NO_NODE */
	bool lacks_counterparty; /* it has one, but that did not exist at the time */
} Router;

extern Router *router_create(const Forest *forest, const Timeline *timeline, const Datum *weights,
							 MemoryContext scratch);

/*
 * Returns false if none of the fact's anchors exists at that moment. `other` has the anchors of the
 * counterparty, and may be NULL.
 */
extern bool router_find(Router *router, const Fact *fact, const Fact *other, Moment moment);

/*
 * Changes the fact that was just found into one that the caller must add to the fold, and gives the
 * fold anything further by itself. `mark` is added to the fact's nodes unless it is NO_NODE.
 */
extern void router_post(Router *router, Fact *fact, int32 mark, Fold *fold);

/* How much of the fact that was just found counts at a place, or NULL if it does not count. */
extern Numeric router_amount_at(Router *router, int32 place);

NORETURN extern void raise_weighted_twice(const char *detail);

static inline int32
router_place(const Router *router, int32 anchor)
{
	return router->timeline ? router->timeline->anchors[anchor].place : anchor;
}

#endif
