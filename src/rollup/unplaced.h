/* Counts the facts that have links, of which none matches a node or has a place at their time. */
#ifndef HIERROLL_ROLLUP_UNPLACED_H
#define HIERROLL_ROLLUP_UNPLACED_H

#include "fold/aggregate.h"
#include "fold/fact.h"
#include "pg/spool.h"

/* This follows the link in an example. */
#define NO_PLACE_AT_TIME "which had no row, or reached no root, at its time"

typedef struct Unplaced
{
	int64 facts;
	int64 values;			  /* of those facts, that are not NULL */
	Numeric amount;			  /* the values' sum, minimum or maximum; NULL if there is none */
	const char *example_link; /* quoted; NULL if none is known */
	int64 placed_rows;		  /* the other side: rows that do match a node */
	int64 lost_by_time;		  /* of the facts, those that match a node too */

	/* These facts count in full, though their counterparty matches no node. */
	int64 unknown_counterparties;
	const char *example_counterparty;
} Unplaced;

/* Every fact may be unplaced, so amounts are combined as integers, by their number of places. */
typedef struct UnplacedCounter
{
	Unplaced found; /* its amount lacks the digits until unplaced_settle */
	Aggregate partial;
	int128 digits[MAX_PLACES + 1];
} UnplacedCounter;

/* Digits could overflow after 2^31 amounts. A counter must be settled before that. */
#define UNPLACED_SETTLE_AFTER (1 << 30)

extern void unplaced_init(UnplacedCounter *counter, Aggregate aggregate);
extern void unplaced_settle(UnplacedCounter *counter);

/* Combines a number with the amount, which is then a new numeric in the current context. */
extern void unplaced_add_amount(Unplaced *unplaced, Aggregate partial, Numeric number);

/* These bring a worker's counts to its leader. */
extern void unplaced_send(UnplacedCounter *counter, Spool *spool);
extern void unplaced_receive(UnplacedCounter *counter, Spool *spool);

/* The fact stands for that many. */
static inline void
unplaced_count(UnplacedCounter *counter, const Fact *fact, int64 facts)
{
	const Amount *amount = &fact->amount;
	int128 *digits = &counter->digits[amount->places];

	counter->found.facts += facts;
	counter->found.values += fact->count;
	if (unlikely(amount->wide != NULL))
		unplaced_add_amount(&counter->found, counter->partial, amount->wide);
	else if (counter->partial == AGGREGATE_SUM)
		*digits += amount->digits;
	else if (fact->count > 0 && (counter->partial == AGGREGATE_MIN) == (amount->digits < *digits))
		*digits = amount->digits;
}

static inline void
unplaced_count_lost(UnplacedCounter *counter, const Fact *fact, int64 facts)
{
	unplaced_count(counter, fact, facts);
	counter->found.lost_by_time += facts;
}

#endif
