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
	List *rollups;	/* one for each of the plan's series, in order */
	List *findings; /* a MeasureFinding for each of its measures */
} FullTotals;

/* These read the sources under the active snapshot. */
extern const Hierarchy *totals_read_hierarchy(const RefreshPlan *plan);
extern const FullTotals *totals_compute(const RefreshPlan *plan, const Hierarchy *hierarchy);

/*
 * These read the stored tables under the active snapshot, and fill their Differences, out of a list
 * from differences_create. The second uses up the rollups' rows, so it can be done once.
 */
extern void totals_compare_nodes(const RefreshPlan *plan, const Hierarchy *hierarchy,
								 const List *differences);
extern void totals_compare_measures(const FullTotals *totals, const List *differences);

extern Rollup *totals_rollup(const FullTotals *totals, const Series *series);

/* The number of facts that were read. A table counts once, however many measures read it. */
extern int64 totals_fact_count(const FullTotals *totals);

/* Takes a count for each of the plan's measures, and adds up the largest of each table of facts. */
extern int64 count_each_table_once(const RefreshPlan *plan, const int64 *counts);

#endif
