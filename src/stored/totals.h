/* The compute and compare steps of a full refresh, which hierroll.verify shares. */
#ifndef HIERROLL_STORED_TOTALS_H
#define HIERROLL_STORED_TOTALS_H

#include "rollup/rollup.h"
#include "stored/refresh_plan.h"

/* All that the sources say. */
typedef struct FullTotals
{
	const RefreshPlan *plan;
	const Hierarchy *hierarchy;
	List *rollups; /* one for each of the plan's series, in order */
} FullTotals;

/* Reads the nodes and rolls the facts up, under the active snapshot. */
extern const FullTotals *totals_compute(const RefreshPlan *plan);

/*
 * Reads the stored tables under the active snapshot, and returns a Difference for each, in the
 * plan's order. This uses up the rollups' rows, so it can be done once.
 */
extern List *totals_compare(const FullTotals *totals);

extern Rollup *totals_rollup(const FullTotals *totals, const Series *series);

/* The number of facts that were read. A table counts once, however many measures read it. */
extern int64 totals_fact_count(const FullTotals *totals);

#endif
