/* Computes every row of a stored hierarchy from its sources, and sets them against the tables. */
#include "postgres.h"

#include "stored/measure_rows.h"
#include "stored/node_rows.h"
#include "stored/node_weights.h"
#include "stored/shared_periods.h"
#include "stored/totals.h"

const Hierarchy *
totals_read_hierarchy(const RefreshPlan *plan)
{
	/* A plan for the nodes alone needs the weights too. */
	List *measures = list_union_ptr(refresh_plan_measures(plan), weighted_measures(plan->stored));

	return hierarchy_read(plan->stored->shape, measures, node_rows_details(plan->stored));
}

static int
place_of_series(const RefreshPlan *plan, const Series *series)
{
	ListCell *cell;

	foreach (cell, plan->series)
		if (lfirst(cell) == series)
			return foreach_current_index(cell);
	elog(ERROR, "series \"%s\" is not in the plan", series->type);
}

const FullTotals *
totals_compute(const RefreshPlan *plan, const Hierarchy *hierarchy)
{
	FullTotals *totals = palloc(sizeof(FullTotals));
	int measures = list_length(plan->measures);

	*totals = (FullTotals){plan, hierarchy, rollups_scan(hierarchy, refresh_plan_measures(plan))};
	for (int i = 0; i < measures; i++)
	{
		const Series *series = list_nth(plan->series, i);
		const Rollup *rollup = list_nth(totals->rollups, i);
		MeasureFinding *finding = palloc(sizeof(MeasureFinding));

		*finding = (MeasureFinding){series->measure, series->type,
									.periods = {rollup_fact_span(rollup), rollup_through(rollup)}};
		totals->findings = lappend(totals->findings, finding);
	}
	for (int i = 0; i < list_length(plan->series); i++)
	{
		const Series *series = list_nth(plan->series, i);
		int measure = series->shown ? place_of_series(plan, series->shown) : i;
		MeasureFinding *finding = list_nth(totals->findings, measure);

		finding->periods.rows = shared_periods(plan->measures, totals->findings, measure);
		rollup_finish(list_nth(totals->rollups, i), finding->periods.rows);
		if (measure != i)
			continue;
		finding->unplaced = rollup_unplaced(list_nth(totals->rollups, i));
		if (series->measure->aggregate == AGGREGATE_SUM)
			finding->sum_scale = rollup_scale(list_nth(totals->rollups, i));
	}
	return totals;
}

void
totals_compare_nodes(const RefreshPlan *plan, const Hierarchy *hierarchy, const List *differences)
{
	node_rows_check_size(hierarchy);
	node_rows_compare(plan->stored, hierarchy, difference_of(differences, plan->node_table));
}

void
totals_compare_measures(const FullTotals *totals, const List *differences)
{
	ListCell *cell;

	foreach (cell, differences)
		if (((Difference *) lfirst(cell))->table != totals->plan->node_table)
			measure_rows_compare(totals, lfirst(cell));
}

Rollup *
totals_rollup(const FullTotals *totals, const Series *series)
{
	return list_nth(totals->rollups, place_of_series(totals->plan, series));
}

int64
totals_fact_count(const FullTotals *totals)
{
	int64 *counts = new_array(int64, list_length(totals->plan->measures));

	for (int i = 0; i < list_length(totals->plan->measures); i++)
		counts[i] = rollup_fact_count(list_nth(totals->rollups, i));
	return count_each_table_once(totals->plan, counts);
}

int64
count_each_table_once(const RefreshPlan *plan, const int64 *counts)
{
	int64 facts = 0;

	for (int i = 0; i < list_length(plan->measures); i++)
	{
		const Series *series = list_nth(plan->series, i);
		int64 counted = 0;

		for (int j = 0; j < i; j++)
		{
			const Series *earlier = list_nth(plan->series, j);

			if (earlier->measure->facts->relid == series->measure->facts->relid)
				counted = Max(counted, counts[j]);
		}
		facts += Max(counted, counts[i]) - counted;
	}
	return facts;
}
