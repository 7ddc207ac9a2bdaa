/* Picks the rows of facts by where their links lead, in the same kind of scan as a rollup's. */
#ifndef HIERROLL_ROLLUP_FACT_LIST_H
#define HIERROLL_ROLLUP_FACT_LIST_H

#include "hierarchy/hierarchy.h"
#include "rollup/bucket.h"

#define BUCKET_BIT(bucket) (1 << (bucket))

typedef struct ListedFact
{
	const Datum *values; /* of the request's columns, which last for this call only */
	const bool *nulls;
	Bucket bucket;
	int32 node; /* the preferred one if the row is linked to it, else any other, else NO_NODE */

	/*
	 * Under history or with a counterparty, the forest does not tell how much of the fact counts
	 * for the preferred node. This does, and a fact that does not count there is not listed. Else
	 * NULL.
	 */
	Numeric factor;
} ListedFact;

/* It runs in the context that list_facts was called in, and must not write to the database. */
typedef void (*ListedFactHandler)(const ListedFact *fact, void *argument);

typedef struct FactRequest
{
	const List *columns; /* of SqlExpr over the facts */
	int buckets;		 /* the BUCKET_BITs of the rows that are wanted */
	int32 preferred_node;

	/* " AND ..." that rows must meet beside the measure's filter, or empty. */
	const char *condition;
	const QueryInputs *inputs; /* the measure's, and those of the condition */
} FactRequest;

/* Gives the rows in any order. Those of one fact_id are not merged. */
extern void list_facts(const Hierarchy *hierarchy, const Measure *measure,
					   const FactRequest *request, ListedFactHandler handler, void *argument);

#endif
