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
