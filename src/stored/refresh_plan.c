#include "postgres.h"

#include "stored/check.h"
#include "stored/node_rows.h"
#include "stored/refresh_plan.h"
#include "stored/sources.h"

Difference *
refresh_plan_measure_table(RefreshPlan *plan, Oid relid, List *columns)
{
	ListCell *cell;

	foreach (cell, plan->tables)
		if (((Difference *) lfirst(cell))->relid == relid)
			return lfirst(cell);
	plan->tables =
		lappend(plan->tables, difference_create(relid, columns, SUMMARY_COLUMN_FIRST_GROUP));
	return llast(plan->tables);
}

static Difference *
open_measure_table(RefreshPlan *plan, const StoredMeasure *measure)
{
	return refresh_plan_measure_table(plan, measure_table_find(plan->stored, measure),
									  measure_table_columns(plan->stored, measure));
}

RefreshPlan *
refresh_plan_open(StoredHierarchy *stored, StoredMeasure *only)
{
	RefreshPlan *plan = palloc0(sizeof(RefreshPlan));
	List *node_columns;
	ListCell *cell;

	stored_hierarchy_check(stored);
	node_columns = node_table_columns(stored);
	plan->stored = stored;
	plan->measures = only ? list_make1(only) : stored->measures;
	plan->node_table =
		difference_create(node_table_find(stored), node_columns, list_length(node_columns));
	plan->tables = list_make1(plan->node_table);
	if (only == NULL)
		open_measure_table(plan, NULL);
	foreach (cell, plan->measures)
	{
		StoredMeasure *measure = lfirst(cell);

		stored_measure_check(stored, measure);
		plan->series =
			lappend(plan->series, series_create(measure->measure, open_measure_table(plan, measure),
												measure->type, measure->unit));
	}
	plan->sources = sources_lock(stored);
	return plan;
}

Hierarchy *
refresh_plan_compare(const RefreshPlan *plan)
{
	const StoredHierarchy *stored = plan->stored;
	List *measures = NIL;
	List *rollups;
	Hierarchy *hierarchy;
	ListCell *cell;

	foreach (cell, plan->series)
		measures = lappend(measures, ((Series *) lfirst(cell))->measure);
	hierarchy = hierarchy_read(stored->shape, measures, node_rows_details(stored));
	hierarchy_check_depth(hierarchy);
	rollups = rollup_measures(hierarchy, measures);
	foreach (cell, plan->series)
		((Series *) lfirst(cell))->rollup = list_nth(rollups, foreach_current_index(cell));

	node_rows_compare(stored, hierarchy, plan->node_table);
	for_each_from (cell, plan->tables, 1)
		measure_rows_compare(hierarchy, lfirst(cell), plan->series,
							 plan->measures == stored->measures);
	return hierarchy;
}

void
refresh_plan_close(const RefreshPlan *plan)
{
	ListCell *cell;

	foreach (cell, plan->tables)
		difference_end(lfirst(cell));
}
