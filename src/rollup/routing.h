/*
 * What happens to a batch of linked facts, before the fold gets it, if they have times or
 * counterparties. README.md has the methods.
 */
#ifndef HIERROLL_ROLLUP_ROUTING_H
#define HIERROLL_ROLLUP_ROUTING_H

#include "rollup/balances.h"
#include "rollup/bucket.h"

#define NO_COLUMN (-1)

/* Where these start in the query's rows, or NO_COLUMN. */
typedef struct RoutingColumns
{
	int time;
	int latest_per;
	int counterparty;
} RoutingColumns;

/* A batch that its linker has resolved. */
typedef struct LinkedBatch
{
	const Linker *linker;
	Fact *facts;
	const int64 *sizes; /* the rows that each fact stands for; NULL if that is one */
	int count;
} LinkedBatch;

typedef struct Routing
{
	Dating *dating;		  /* NULL without fact_time */
	PeriodGroups *groups; /* NULL without periods */
	Router *router;		  /* NULL with neither history nor a counterparty */
	Balances *balances;	  /* NULL unless facts are carried from period to period */
	Linker *other_linker; /* NULL without a counterparty */
	int other_column;
	Period judged_until;

	/* These are for the batch. A row that is settled has no nodes left, and needs nothing more. */
	bool is_settled[FACT_BATCH];
	Fact others[FACT_BATCH];
} Routing;

static inline int64
linked_rows(LinkedBatch batch, int row)
{
	return batch.sizes ? batch.sizes[row] : 1;
}

static inline bool
measure_needs_routing(const Measure *measure)
{
	return measure->timing != NULL || measure->other_side != NULL;
}

/* What a scan must select for each of the columns, as lists of SqlExpr. */
extern List *routing_time_parts(const Measure *measure);
extern List *routing_latest_per_parts(const Measure *measure);
extern List *routing_counterparty_parts(const Measure *measure);

/* Appends all of those to a select list. */
extern RoutingColumns routing_select(const Measure *measure, List **select);

/* The scratch context must be reset after each batch, and not before. */
extern Routing *routing_create(const Hierarchy *hierarchy, const Measure *measure,
							   RoutingColumns columns, MemoryContext scratch);

/*
 * Each batch goes through this first. It settles the rows that do not count, and returns how many
 * those are. The facts come with their series as their groups.
 */
extern int64 routing_resolve(Routing *routing, LinkedBatch batch, bool by_bucket);

/*
 * Changes the facts into those that the fold is to get, and counts those that have no place at
 * their time. If they are rows that are still to be merged, that is left to routing_post_merged.
 */
extern void routing_post(Routing *routing, LinkedBatch batch, bool are_merged_later, Fold *fold,
						 UnplacedCounter *unplaced);

/* Returns false if the fact is settled. With `is_taken_back` it becomes its own opposite. */
extern bool routing_post_merged(Routing *routing, Fact *fact, bool is_taken_back,
								const KeyLayout *ids, Key id, UnplacedCounter *unplaced);

/*
 * In place of routing_post, this says how a row that is not settled fares. If there is a router,
 * it is left at the row's way up, and `has_way` says whether there is one.
 */
extern Bucket routing_judge(Routing *routing, const BucketRule *rule, LinkedBatch batch, int row,
							bool *has_way);

/* Whether workers can take a share. They cannot have weights, and they keep no balances. */
extern bool routing_can_be_shared(const Routing *routing);

/* The first two copy an unused one to a worker. The others bring the worker's result back. */
extern void routing_send(const Routing *routing, Spool *spool, List **known_indexes);
extern Routing *routing_receive(const Forest *forest, Spool *spool, List **known_indexes,
								MemoryContext scratch);
extern void routing_send_result(const Routing *routing, Spool *spool);

/* Takes our number for each of the worker's series, or NULL, and returns that for each group. */
extern const int32 *routing_merge_result(Routing *routing, Spool *spool, const int32 *series);

static inline void
routing_take_row(Routing *routing, int row, const Datum *values, const bool *nulls)
{
	if (routing->dating != NULL)
		dating_take_row(routing->dating, row, values, nulls);
	if (routing->other_linker != NULL)
		linker_add_row(routing->other_linker, row, values, nulls);
}

static inline bool
routing_climbs_history(const Routing *routing)
{
	return routing->router != NULL && routing->router->timeline != NULL;
}

#endif
