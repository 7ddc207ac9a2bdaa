/* Plans a refresh from the stored definition and the catalogs, without reading any rows. */
#include "postgres.h"

#include "utils/builtins.h"

#include "stored/check.h"
#include "stored/refresh_plan.h"
#include "stored/shared_periods.h"
#include "stored/sources.h"
#include "stored/upstream.h"

Series *
series_create(Measure *measure, const StoredTable *table, const char *type, const char *unit)
{
	Series *series = palloc(sizeof(Series));

	*series = (Series){.measure = measure,
					   .table = table,
					   .type = type,
					   .type_text = CStringGetTextDatum(type),
					   .unit = {unit ? CStringGetTextDatum(unit) : (Datum) 0, unit == NULL}};
	return series;
}

static StoredTable *
plan_node_table(const StoredHierarchy *stored)
{
	StoredTable *table = palloc(sizeof(StoredTable));
	Oid relid = node_table_find(stored);
	List *columns = node_table_filled_columns(stored, relid);

	*table = (StoredTable){relid, columns, list_length(columns)};
	return table;
}

StoredTable *
plan_measure_table(Oid relid, List *columns, bool is_private)
{
	StoredTable *table = palloc(sizeof(StoredTable));

	Assert(OidIsValid(relid) && list_length(columns) >= SUMMARY_COLUMN_FIRST_GROUP);
	*table = (StoredTable){relid, columns, SUMMARY_COLUMN_FIRST_GROUP, is_private};
	return table;
}

/* Returns the measure's table, which it adds to the plan unless another measure has. */
static const StoredTable *
add_table_of(RefreshPlan *plan, const StoredMeasure *measure)
{
	Oid relid = measure_table_find(plan->stored, measure);
	ListCell *cell;

	foreach (cell, plan->tables)
		if (((StoredTable *) lfirst(cell))->relid == relid)
			return lfirst(cell);
	plan->tables =
		lappend(plan->tables,
				plan_measure_table(relid, measure_table_columns(plan->stored, measure), false));
	return llast(plan->tables);
}

const RefreshPlan *
refresh_plan_make(StoredHierarchy *stored, StoredMeasure *only)
{
	RefreshPlan *plan = palloc0(sizeof(RefreshPlan));
	ListCell *cell;

	stored_hierarchy_check(stored);
	plan->stored = stored;
	plan->measures = only ? measures_refreshed_with(stored, only) : stored->measures;
	plan->has_all_measures = only == NULL;
	plan->tables = list_make1(plan_node_table(stored));
	plan->node_table = linitial(plan->tables);

	/* The summary may hold rows that no measure has any more. */
	if (plan->has_all_measures)
		add_table_of(plan, NULL);
	foreach (cell, plan->measures)
	{
		StoredMeasure *measure = lfirst(cell);

		stored_measure_check(stored, measure);
		plan->series =
			lappend(plan->series, series_create(measure->measure, add_table_of(plan, measure),
												measure->type, measure->unit));
	}
	plan->sources = sources_lock(stored);
	plan->upstream = upstream_of_sources(stored->object, plan->sources);
	for_each_from (cell, plan->tables, 1)
		plan->reads_own_totals |=
			plan->measures != NIL &&
			list_member_oid(plan->sources, ((StoredTable *) lfirst(cell))->relid);
	plan->last_findings = findings_load(stored, plan->measures);
	return plan;
}

const RefreshPlan *
refresh_plan_with(const RefreshPlan *plan, const List *series)
{
	RefreshPlan *wider = palloc(sizeof(RefreshPlan));
	ListCell *cell;

	*wider = *plan;
	wider->series = list_concat_copy(plan->series, series);
	wider->tables = list_copy(plan->tables);
	foreach (cell, series)
		wider->tables = list_append_unique_ptr(
			wider->tables, unconstify(StoredTable *, ((Series *) lfirst(cell))->table));
	return wider;
}

const RefreshPlan *
refresh_plan_part(const RefreshPlan *plan, const List *places, const List *private_series)
{
	RefreshPlan part = *plan;
	List *series = NIL;
	ListCell *cell;

	part.measures = part.series = NIL;
	part.has_all_measures = false;
	part.tables = list_make1(linitial(plan->tables));
	foreach (cell, places)
	{
		part.measures = lappend(part.measures, list_nth(plan->measures, lfirst_int(cell)));
		series = lappend(series, list_nth(plan->series, lfirst_int(cell)));
	}
	return refresh_plan_with(&part, list_concat(series, private_series));
}

List *
refresh_plan_measures(const RefreshPlan *plan)
{
	List *measures = NIL;
	ListCell *cell;

	foreach (cell, plan->series)
		measures = lappend(measures, ((Series *) lfirst(cell))->measure);
	return measures;
}
