/* hierroll.rollup and hierroll.rollup_as give one measure's values for each node. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "argument/shape.h"
#include "functions/id_output.h"
#include "functions/root_argument.h"
#include "pg/call.h"
#include "rollup/fact_periods.h"
#include "rollup/rollup.h"
#include "rollup/unplaced_rule.h"

enum
{
	COLUMN_NODE_ID,
	COLUMN_VALUES,
	COLUMN_STATUS = COLUMN_VALUES + FACT_SETS,
	COLUMN_GROUP_VALUES
};

typedef struct RollupCall
{
	Rollup *rollup;
	const LoadedBranch *branch; /* NULL without a root */
	int32 next_member;
	IdOutput ids;
	Datum incomplete;
	List *group_casts;
	int32 group;
	Datum group_values;
	MemoryContext group_context;
} RollupCall;

/* A branch has the periods that the whole call would give it, also after its own last fact. */
static PeriodRange
periods_of_whole(const Measure *measure, const Rollup *branch)
{
	Period through = rollup_through(branch);

	return period_range_union(rollup_own_periods(branch),
							  period_range_through(periods_of_facts(measure, through), through));
}

static void *
begin_rollup(FunctionCallInfo fcinfo, TupleDesc columns)
{
	const Shape *shape = shape_from_call(fcinfo);
	MeasureSpec spec = measure_arguments(fcinfo);
	Measure *measure = measure_check(shape, &spec);
	List *measures = list_make1(measure);
	bool asks_for_unplaced =
		measure->unplaced == UNPLACED_WARN || measure->unplaced == UNPLACED_ERROR;
	const LoadedBranch *branch = read_root_branch(
		fcinfo, shape, measures, asks_for_unplaced ? branch_read_with_rest : branch_read);
	const Hierarchy *hierarchy = branch ? branch->hierarchy : hierarchy_read(shape, measures, NIL);
	RollupCall *call = palloc0(sizeof(RollupCall));
	List *rollups;
	ListCell *cell;

	hierarchy_warn_if_broken(hierarchy);

	/* Only a rollup over all the nodes can tell which facts match none. */
	if (branch != NULL)
		measures = list_concat_copy(branch->measures, asks_for_unplaced ? measures : NIL);
	rollups = rollups_scan(hierarchy, measures);
	foreach (cell, rollups)
		rollup_finish(lfirst(cell), branch && has_periods(measure->timing)
										? periods_of_whole(measure, lfirst(cell))
										: rollup_own_periods(lfirst(cell)));
	if (llast(measures) == measure)
	{
		MeasureFinding finding = {measure, .unplaced = rollup_unplaced(llast(rollups))};

		unplaced_report(shape, list_make1(&finding), NULL);
	}
	call->rollup = linitial(rollups);
	call->branch = branch;
	call->ids = id_output_create(hierarchy, columns);
	call->incomplete = CStringGetTextDatum(INCOMPLETE_STATUS);
	call->group = -1;
	call->group_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll group", ALLOCSET_SMALL_SIZES);
	foreach (cell, measure->groups)
		call->group_casts =
			lappend(call->group_casts, text_cast_create(((SqlExpr *) lfirst(cell))->type));
	return call;
}

static void
enter_group(RollupCall *call, int32 group)
{
	int count = list_length(call->group_casts);
	Datum *values = palloc(count * sizeof(Datum));
	bool *nulls = palloc(count * sizeof(bool));
	MemoryContext caller;

	rollup_group_values(call->rollup, group, values, nulls);
	for (int i = 0; i < count; i++)
		if (!nulls[i])
			values[i] = PointerGetDatum(cast_to_text(list_nth(call->group_casts, i), values[i]));

	MemoryContextReset(call->group_context);
	caller = MemoryContextSwitchTo(call->group_context);
	call->group = group;
	call->group_values = PointerGetDatum(
		construct_md_array(values, nulls, 1, &count, &(int){1}, TEXTOID, -1, false, TYPALIGN_INT));
	MemoryContextSwitchTo(caller);
}

static bool
next_shown_row(RollupCall *call, RollupRow *row)
{
	const LoadedBranch *branch = call->branch;

	if (branch == NULL)
		return rollup_next(call->rollup, row);

	/* With groups, the only other rows are those above the branch. Without, they may be most. */
	if (call->group_casts != NIL)
	{
		while (rollup_next(call->rollup, row))
		{
			if (branch->contains[row->node])
				return true;
			CHECK_FOR_INTERRUPTS();
		}
		return false;
	}
	if (call->next_member == branch->count)
		return false;
	rollup_row_of(call->rollup, branch->nodes[call->next_member++], row);
	return true;
}

static bool
next_rollup_row(void *state, Datum *values, bool *nulls)
{
	RollupCall *call = state;
	RollupRow row;

	if (!next_shown_row(call, &row))
		return false;
	if (call->group_casts != NIL && row.group != call->group)
		enter_group(call, row.group);

	values[COLUMN_NODE_ID] = output_id(&call->ids, row.node);
	memcpy(values + COLUMN_VALUES, row.values, sizeof(row.values));
	memcpy(nulls + COLUMN_VALUES, row.nulls, sizeof(row.nulls));
	values[COLUMN_STATUS] = forest_is_incomplete(call->ids.hierarchy->forest, row.node)
								? call->incomplete
								: output_status(&call->ids, row.node);
	values[COLUMN_GROUP_VALUES] = call->group_values;
	nulls[COLUMN_GROUP_VALUES] = call->group_casts == NIL;
	return true;
}

SQL_FUNCTION(hierroll_rollup);
Datum
hierroll_rollup(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_rollup, next_rollup_row);
}
