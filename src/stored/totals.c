/* Computes every row of a stored hierarchy from its sources, and sets them against the tables. */
#include "postgres.h"

#include "stored/measure_rows.h"
#include "stored/node_rows.h"
#include "stored/totals.h"

const FullTotals *
totals_compute(const RefreshPlan *plan)
{
	FullTotals *totals = palloc(sizeof(FullTotals));
	List *measures = NIL;
	ListCell *cell;

	foreach (cell, plan->series)
		measures = lappend(measures, ((Series *) lfirst(cell))->measure);
	totals->plan = plan;
	totals->hierarchy =
		hierarchy_read(plan->stored->shape, measures, node_rows_details(plan->stored));
	hierarchy_check_depth(totals->hierarchy);
	totals->rollups = rollup_measures(totals->hierarchy, measures);
	Assert(list_length(totals->rollups) == list_length(plan->series));
	return totals;
}

List *
totals_compare(const FullTotals *totals)
{
	const RefreshPlan *plan = totals->plan;
	List *differences = differences_create(plan);
	ListCell *cell;

	foreach (cell, differences)
	{
		Difference *difference = lfirst(cell);

		if (difference->table == plan->node_table)
			node_rows_compare(plan->stored, totals->hierarchy, difference);
		else
			measure_rows_compare(totals, difference);
	}
	return differences;
}

Rollup *
totals_rollup(const FullTotals *totals, const Series *series)
{
	ListCell *cell;

	foreach (cell, totals->plan->series)
		if (lfirst(cell) == series)
			return list_nth(totals->rollups, foreach_current_index(cell));
	elog(ERROR, "series \"%s\" is not in the plan", series->type);
}

/* Each measure counts the rows that pass its own filter, and a table gets the largest count. */
int64
totals_fact_count(const FullTotals *totals)
{
	const RefreshPlan *plan = totals->plan;
	int64 facts = 0;

	for (int i = 0; i < list_length(plan->measures); i++)
	{
		const Series *series = list_nth(plan->series, i);
		uint64 counted = 0;

		for (int j = 0; j < i; j++)
		{
			const Series *earlier = list_nth(plan->series, j);

			if (earlier->measure->facts->relid == series->measure->facts->relid)
				counted = Max(counted, rollup_fact_count(list_nth(totals->rollups, j)));
		}
		facts += Max(counted, rollup_fact_count(list_nth(totals->rollups, i))) - counted;
	}
	return facts;
}
