/* What each aggregate is, and the row that a rollup gives. */
#ifndef HIERROLL_FOLD_AGGREGATE_H
#define HIERROLL_FOLD_AGGREGATE_H

typedef enum Aggregate
{
	AGGREGATE_SUM,
	AGGREGATE_COUNT,
	AGGREGATE_MIN,
	AGGREGATE_MAX,
	AGGREGATE_AVG,
	AGGREGATE_COUNT_DISTINCT
} Aggregate;

#define AGGREGATES (AGGREGATE_COUNT_DISTINCT + 1)

typedef struct AggregateInfo
{
	const char *name;	/* as users give it */
	Aggregate partial;	/* what is kept of several facts beside their count; sum, for avg */
	bool is_numeric;	/* it takes numbers; the others only count their values */
	bool is_distinct;	/* it takes equal values once */
	bool is_invertible; /* a fact, or a distinct value, can be subtracted again */
	bool empty_is_zero; /* over no facts it gives 0, and not NULL */
} AggregateInfo;

extern const AggregateInfo aggregate_infos[AGGREGATES];

static inline const AggregateInfo *
aggregate_info(Aggregate aggregate)
{
	Assert(aggregate < AGGREGATES);
	return &aggregate_infos[aggregate];
}

/* Ignores case. An unknown name is an error in the argument "aggregate". */
extern Aggregate aggregate_by_name(const char *name);

/* The three sets of facts that a node's values are taken over. */
typedef enum FactSet
{
	OWN_FACTS,
	CHILD_FACTS,
	ALL_FACTS
} FactSet;

#define FACT_SETS 3

/* One row of a rollup. Without groups, the group is 0. */
typedef struct RollupRow
{
	int32 node;
	int32 group;
	Datum values[FACT_SETS]; /* numeric */
	bool nulls[FACT_SETS];
} RollupRow;

#endif
