/* Says whether a fact reaches a root, and why it does not. */
#ifndef HIERROLL_ROLLUP_BUCKET_H
#define HIERROLL_ROLLUP_BUCKET_H

#include "forest/forest.h"
#include "hierarchy/links.h"

/* A fact with several links, or several rows, falls into the first that applies. */
typedef enum Bucket
{
	BUCKET_PLACED,
	BUCKET_ELIMINATED,
	BUCKET_CYCLE,
	BUCKET_ORPHAN,
	BUCKET_UNKNOWN_RECORD,
	BUCKET_NO_TIME,
	BUCKET_NO_LINK
} Bucket;

#define BUCKETS (BUCKET_NO_LINK + 1)

typedef struct BucketRule
{
	uint8 *by_node; /* NULL if every node reaches a root */
	Size node_count;
} BucketRule;

extern BucketRule bucket_rule_create(const Forest *forest);
extern void bucket_rule_send(const BucketRule *rule, Spool *spool);
extern BucketRule bucket_rule_receive(Spool *spool);

/* A forest with a root for each bucket, numbered as they are. */
extern const Forest *bucket_forest(void);

static inline Bucket
bucket_of_status(NodeStatus status)
{
	if (status == NODE_OK)
		return BUCKET_PLACED;
	return status == NODE_ORPHAN ? BUCKET_ORPHAN : BUCKET_CYCLE;
}

static inline bool
bucket_has_nodes(Bucket bucket)
{
	return bucket < BUCKET_UNKNOWN_RECORD;
}

/* The fact is that row of the batch that the linker has resolved. */
static inline Bucket
bucket_of(const BucketRule *rule, const Linker *linker, int row, const Fact *fact)
{
	Bucket bucket = BUCKET_ORPHAN;

	if (fact->node_count == 0)
		return linker_row_has_link(linker, row) ? BUCKET_UNKNOWN_RECORD : BUCKET_NO_LINK;
	if (rule->by_node == NULL)
		return BUCKET_PLACED;
	for (int32 i = 0; i < fact->node_count; i++)
		bucket = Min(bucket, rule->by_node[fact->nodes[i]]);
	return bucket;
}

/* What the fold does not tell of a bucket. */
typedef struct BucketTotal
{
	int64 facts;
	int scale; /* the largest among its values, which SQL would show their sum with */
} BucketTotal;

/* Takes the facts of a rollup by bucket. */
typedef struct BucketCounter
{
	BucketRule rule;
	BucketTotal totals[BUCKETS];
	int32 batch[FACT_BATCH];
} BucketCounter;

static inline void
bucket_total_add(BucketTotal *total, BucketTotal more)
{
	total->facts += more.facts;
	total->scale = Max(total->scale, more.scale);
}

#endif
