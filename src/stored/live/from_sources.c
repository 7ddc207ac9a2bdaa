/* Calculates a live row as "root" does, from one branch of the sources. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "hierarchy/loaded_branch.h"
#include "pg/snapshot.h"
#include "registry/created_relation.h"
#include "stored/check.h"
#include "stored/live/live_row.h"
#include "stored/measure_rows.h"
#include "stored/measure_table.h"
#include "stored/shared_periods.h"
#include "stored/sources.h"
#include "stored/upstream.h"

/* A refresh would write such a table first, so what it has now would give a stale total. */
static void
refuse_own_tables(const StoredObject *object, const StoredMeasure *measure, const List *sources)
{
	ListCell *cell;

	foreach (cell, created_relations_list(object))
		if (list_member_oid(sources, lfirst_oid(cell)))
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("live_total cannot be used with a measure that reads its own hierarchy"),
					errdetail("Measure \"%s\" of \"%s\" reads \"%s\".", measure->type, object->name,
							  get_rel_name(lfirst_oid(cell))),
					errhint("Refresh the hierarchy, and read the stored row."));
}

static void
refuse_upstream(const StoredObject *object, const StoredMeasure *measure, const List *sources)
{
	ListCell *cell;

	foreach (cell, upstream_of_sources(object, sources))
		if (upstream_is_ours(lfirst(cell)))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("live_total cannot be used with a measure that has a hierarchy upstream"),
				errdetail("Measure \"%s\" of \"%s\" depends on the tables of \"%s\".",
						  measure->type, object->name, ((Upstream *) lfirst(cell))->name),
				errhint("Refresh the hierarchy, and read the stored row."));
}

/* The other measures' sources need not be there, or be free. */
static void
open_sources(const StoredHierarchy *stored, StoredMeasure *measure)
{
	StoredHierarchy alone = *stored;
	List *sources;

	alone.measures = list_make1(measure);
	if (measure->measure == NULL)
		stored_measure_check(&alone, measure);
	sources = sources_lock(&alone);
	refuse_own_tables(stored->object, measure, sources);
	refuse_upstream(stored->object, measure, sources);
	check_snapshot_covers(sources);
}

/* The row's values are left in a context of their own. */
static bool
find_row(Rollup *rollup, int32 node, int32 group, RollupRow *result)
{
	MemoryContext row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(row_context);
	bool has_row;

	while ((has_row = rollup_next(rollup, result)) &&
		   (result->node != node || result->group != group))
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(row_context);
	}
	MemoryContextSwitchTo(caller);
	return has_row;
}

/* This also respells the groups as the facts do. */
static bool
find_in_group(Rollup *rollup, int32 node, TableRow groups, RollupRow *result)
{
	int32 group = rollup_find_group(rollup, groups.values, groups.nulls);

	if (group < 0)
		return false;
	rollup_group_values(rollup, group, groups.values, groups.nulls);
	return find_row(rollup, node, group, result);
}

/*
 * The branch's own periods will do for one of them. But only the whole measure knows whether there
 * is a row for any other, and which trees a balance climbs later on.
 */
static PeriodRange
periods_to_calculate(const Selection *selection, const Rollup *rollup)
{
	const Timing *timing = selection->measure->measure->timing;
	PeriodRange own = rollup_own_periods(rollup);
	Period wanted;
	ListCell *cell;

	if (!has_periods(timing))
		return own;
	wanted = selection_period(selection);
	if (wanted >= own.first && wanted <= own.last && timing->rules.as_of != AS_OF_PERIOD_END)
		return own;
	foreach (cell, measures_beside(selection->stored, selection->measure))
		open_sources(selection->stored, lfirst(cell));
	return shared_periods_of_sources(selection->stored, selection->measure);
}

TableRow
live_row_without_values(const Selection *selection)
{
	const StoredMeasure *measure = selection->measure;
	int groups = list_length(selection->groups);
	TableRow row = {new_array(Datum, SUMMARY_COLUMN_FIRST_GROUP + groups),
					new_zeroed_array(bool, SUMMARY_COLUMN_FIRST_GROUP + groups)};

	series_fill_row(series_create(measure->measure, NULL, measure->type, measure->unit),
					selection->node_id, &(RollupRow){.nulls = {true, true, true}}, row);
	for (int i = 0; i < groups; i++)
	{
		row.values[SUMMARY_COLUMN_FIRST_GROUP + i] = selection->group_values->params[i].value;
		row.nulls[SUMMARY_COLUMN_FIRST_GROUP + i] = selection->group_values->params[i].isnull;
	}
	return row;
}

TableRow
live_row_from_sources(const Selection *selection, const TypedId *id)
{
	const StoredMeasure *measure = selection->measure;
	TableRow row;
	const LoadedBranch *branch;
	Rollup *rollup;
	RollupRow result;

	open_sources(selection->stored, selection->measure);
	branch = branch_read(selection->stored->shape, id, list_make1(measure->measure));
	if (branch->top == NO_NODE)
		return NO_ROW;
	rollup = linitial(rollups_scan(branch->hierarchy, branch->measures));
	rollup_finish(rollup, periods_to_calculate(selection, rollup));
	row = live_row_without_values(selection);
	if (selection->groups == NIL)
		rollup_row_of(rollup, branch->top, &result);
	else if (!find_in_group(rollup, branch->top,
							(TableRow){row.values + SUMMARY_COLUMN_FIRST_GROUP,
									   row.nulls + SUMMARY_COLUMN_FIRST_GROUP},
							&result))
		return NO_ROW;
	series_fill_row(series_create(measure->measure, NULL, measure->type, measure->unit),
					hierarchy_id(branch->hierarchy, branch->top), &result, row);
	return row;
}
