/*
 * The changed facts are rolled up their branch by the usual engine, the removed ones negated. That
 * gives each node, or pair of node and group, a delta, which is later added to its stored row.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "fold/fold.h"
#include "rollup/rollup.h"
#include "stored/incremental/branch.h"
#include "stored/incremental/decimals.h"
#include "stored/incremental/delta.h"
#include "stored/incremental/delta_unplaced.h"
#include "stored/incremental/derived_nodes.h"

bool
value_is_finite(Datum value)
{
	return !numeric_is_nan(DatumGetNumeric(value)) && !numeric_is_inf(DatumGetNumeric(value));
}

bool
value_is_zero(Datum value)
{
	return DatumGetBool(
		DirectFunctionCall2(numeric_eq, value, NumericGetDatum(int64_to_numeric(0))));
}

static TupleDesc
delta_row_type(const MeasureDelta *delta)
{
	const List *stored = delta->state->shown->table->columns;
	TupleDesc columns = CreateTemplateTupleDesc(delta_part_column(delta, ADDITIVE_PARTS));

	for (int i = 0; i < columns->natts; i++)
	{
		const OwnedColumn *like = list_nth(stored, SUMMARY_COLUMN_FIRST_VALUE);

		if (i == 0)
			like = list_nth(stored, SUMMARY_COLUMN_NODE_ID);
		else if (i <= delta->groups)
			like = list_nth(stored, SUMMARY_COLUMN_FIRST_GROUP + i - 1);
		TupleDescInitEntry(columns, i + 1, psprintf("c%d", i), like->type, -1, 0);
		TupleDescInitEntryCollation(columns, i + 1, like->collation);
	}
	return columns;
}

/* Returns a measure that sums, over the changed rows, what each adds to the part. */
static Measure *
delta_measure(const Measure *part, const Branch *branch, const TableChanges *changes)
{
	MeasureSpec spec = part->spec;
	const char *value = "1";

	if (part->aggregate == AGGREGATE_SUM)
		value = part->value->sql;
	else if (part->value != NULL)
		value = psprintf("pg_catalog.num_nonnulls(%s)", part->value->sql);
	spec.facts = (RowSource){.query = psprintf("SELECT * FROM %s", changes->rows->name)};
	spec.value = psprintf("pg_catalog.numeric_mul(%s, " CHANGE_COUNT ")", value);
	spec.aggregate = "sum";
	return branch_measure(branch, branch->shape, part, spec);
}

/* Turns the rollups of one measure's parts into its delta's rows. */
typedef struct DeltaBuilder
{
	const MeasureDelta *delta;
	const Hierarchy *branch;
	Rollup *rollups[ADDITIVE_PARTS]; /* NULL for a part that is not kept */
	Datum *values;
	bool *nulls;
	bool has_nonfinite;
} DeltaBuilder;

/* Returns whether any of the values is other than zero. */
static bool
set_part_values(DeltaBuilder *builder, StatePart part, const RollupRow *row)
{
	int first = delta_part_column(builder->delta, part);
	bool moves = false;

	for (int set = 0; set < FACT_SETS; set++)
	{
		builder->values[first + set] = row->values[set];
		builder->nulls[first + set] = row->nulls[set];
		if (row->nulls[set])
			continue;
		builder->has_nonfinite |= !value_is_finite(row->values[set]);
		moves = moves || !value_is_zero(row->values[set]);
	}
	return moves;
}

/* The parts' rollups have the same facts, so they give the same rows in the same order. */
static bool
add_next_row(DeltaBuilder *builder)
{
	const Rollup *leader = NULL;
	RollupRow key = {0};
	bool moves = false;

	for (StatePart part = 0; part < ADDITIVE_PARTS; part++)
	{
		RollupRow row;

		if (builder->rollups[part] == NULL)
			continue;
		if (!rollup_next(builder->rollups[part], &row))
			return false;
		if (leader != NULL && (row.node != key.node || row.group != key.group))
			elog(ERROR, "rollups of the same facts gave different rows");
		leader = builder->rollups[part];
		key = row;
		moves |= set_part_values(builder, part, &row);
	}
	Assert(leader != NULL);
	if (moves)
	{
		builder->values[0] = hierarchy_id(builder->branch, key.node);
		builder->nulls[0] = false;
		if (builder->delta->groups > 0)
			rollup_group_values(leader, key.group, builder->values + 1, builder->nulls + 1);
		rowstore_add(builder->delta->rows, builder->values, builder->nulls);
	}
	return true;
}

static void
add_rows(DeltaBuilder *builder)
{
	int width = builder->delta->rows->columns->natts;
	MemoryContext row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;

	builder->values = palloc0(width * sizeof(Datum));
	builder->nulls = memset(palloc(width), true, width);
	caller = MemoryContextSwitchTo(row_context);
	while (add_next_row(builder))
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(row_context);
	}
	MemoryContextSwitchTo(caller);
}

/* Every sum shows the largest scale among the values, so if that changes, all rows do. */
static bool
scale_changes(const DeltaBuilder *builder, const Branch *branch, const Changes *changes)
{
	const Measure *measure = builder->delta->state->shown->measure;
	int stored = builder->delta->scale;
	int changed;

	if (measure->aggregate != AGGREGATE_SUM || measure->scale != ANY_SCALE)
		return false;
	changed = rollup_scale(builder->rollups[PART_SUM]);
	if (changed != stored)
		return changed > stored;
	return stored > 0 && changes_of(changes, measure->facts)->has_removals &&
		   !scale_is_in_use(branch->whole,
							branch_measure(branch, branch->whole, measure, measure->spec), stored);
}

/* Returns the measures to roll up: one for each additive part of each delta, in order. */
static List *
part_measures(const List *deltas, const Branch *branch, const Changes *changes)
{
	List *measures = NIL;
	ListCell *cell;

	foreach (cell, deltas)
	{
		const MeasureState *state = ((MeasureDelta *) lfirst(cell))->state;

		for (StatePart part = 0; part < ADDITIVE_PARTS; part++)
			if (state->parts[part] != NULL)
				measures = lappend(
					measures, delta_measure(state->parts[part]->measure, branch,
											changes_of(changes, state->shown->measure->facts)));
	}
	return measures;
}

/* Fills the deltas' rows and counts the nodes. Returns why the refresh must be full, or NULL. */
static const char *
roll_up_branch(Deltas *deltas, const Branch *branch, const Changes *changes)
{
	List *measures = part_measures(deltas->measures, branch, changes);
	const Hierarchy *hierarchy = hierarchy_read(branch->shape, measures, NIL);
	List *rollups = rollup_measures(hierarchy, measures);
	int next = 0;
	ListCell *cell;

	deltas->nodes = hierarchy->forest->count;
	foreach (cell, deltas->measures)
	{
		DeltaBuilder builder = {.delta = lfirst(cell), .branch = hierarchy};
		const MeasureState *state = builder.delta->state;

		delta_count_unplaced(lfirst(cell), hierarchy, list_nth(measures, next));
		for (StatePart part = 0; part < ADDITIVE_PARTS; part++)
			if (state->parts[part] != NULL)
				builder.rollups[part] = list_nth(rollups, next++);
		add_rows(&builder);
		if (builder.has_nonfinite)
			return psprintf("a changed value of measure \"%s\" is NaN or infinite",
							state->shown->type);
		if (scale_changes(&builder, branch, changes))
			return psprintf("the number of decimals in measure \"%s\" changed", state->shown->type);
	}
	Assert(next == list_length(rollups));
	return NULL;
}

/* The branch and its rollups are freed here, since a full refresh may yet need the memory. */
static void
fill_deltas(Deltas *deltas, const RefreshPlan *plan, const Changes *changes)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll branch", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	GucScope settings = branch_set_planner();
	const char *reason = "a node is missing from the node table";
	List *measures = NIL;
	Branch branch;
	ListCell *cell;

	foreach (cell, deltas->measures)
		measures = lappend(measures, ((MeasureDelta *) lfirst(cell))->state->shown->measure);
	branch = branch_find(plan, changes, measures);
	if (branch.shape != NULL)
		reason = roll_up_branch(deltas, &branch, changes);
	branch_end(branch);
	guc_scope_end(settings);
	MemoryContextSwitchTo(caller);
	deltas->full_reason = reason ? pstrdup(reason) : NULL;
	MemoryContextDelete(context);
}

static MeasureDelta *
create_delta(const MeasureState *state, int scale, MeasureFinding *finding, int measures)
{
	MeasureDelta *delta = palloc(sizeof(MeasureDelta));

	*delta = (MeasureDelta){state, list_length(state->shown->measure->groups), scale, finding};
	delta->rows = rowstore_create("deltas", delta_row_type(delta), measures);
	return delta;
}

Deltas *
deltas_compute(const RefreshPlan *plan, const List *states, const int32 *scales,
			   const Changes *changes)
{
	Deltas *deltas = palloc0(sizeof(Deltas));
	ListCell *cell;

	if (!plan->last_findings->is_whole)
	{
		deltas->full_reason = "the last refresh did not count unplaced facts";
		return deltas;
	}
	if (nodes_are_paths_of_facts(plan))
		deltas->full_reason = changed_paths_reason(plan, changes);
	if (deltas->full_reason != NULL)
		return deltas;
	foreach (cell, states)
	{
		const MeasureState *state = lfirst(cell);
		const Measure *measure = state->shown->measure;
		MeasureFinding *finding = palloc(sizeof(MeasureFinding));

		*finding = *(MeasureFinding *) list_nth(plan->last_findings->measures,
												foreach_current_index(cell));
		if (finding->unplaced.amount != NULL)
			finding->unplaced.amount = numeric_copy(finding->unplaced.amount);
		deltas->findings = lappend(deltas->findings, finding);
		if (changes_of(changes, measure->facts) == NULL)
			continue;
		if (!measure_is_additive(measure))
		{
			deltas->full_reason = psprintf(
				"a fact cannot be taken out of measure \"%s\", which uses %s", state->shown->type,
				measure->fact_id ? "fact_id" : measure->spec.aggregate);
			return deltas;
		}
		deltas->measures =
			lappend(deltas->measures, create_delta(state, scales[foreach_current_index(cell)],
												   finding, list_length(states)));
	}
	if (deltas->measures != NIL)
		fill_deltas(deltas, plan, changes);
	if (deltas->full_reason == NULL)
		foreach (cell, deltas->measures)
			delta_finish_unplaced(lfirst(cell), plan->stored->shape);
	return deltas;
}

void
deltas_end(Deltas *deltas)
{
	ListCell *cell;

	foreach (cell, deltas->measures)
		rowstore_end(((MeasureDelta *) lfirst(cell))->rows);
	deltas->measures = NIL;
}
