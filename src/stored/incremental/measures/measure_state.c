/* Decides which state parts each measure needs, and plans each as a measure of its own. */
#include "postgres.h"

#include "fold/fold.h"
#include "stored/incremental/measures/decimals.h"
#include "stored/incremental/measures/measure_state.h"
#include "stored/incremental/measures/state_table.h"

bool
measure_needs_state_table(const Measure *measure)
{
	return measure->aggregate == AGGREGATE_AVG || measure->groups != NIL;
}

List *
tables_needing_state(const RefreshPlan *plan)
{
	List *tables = NIL;
	ListCell *cell;

	foreach (cell, plan->series)
	{
		const Series *series = lfirst(cell);

		if (measure_needs_state_table(series->measure))
			tables = list_append_unique_ptr(tables, unconstify(StoredTable *, series->table));
	}
	return tables;
}

/* A row that has neither a fact_id nor a value is passed over, and so makes no row of its group. */
static const char *
tallied_value(const Measure *measure)
{
	if (measure->fact_id == NIL || measure->value == NULL)
		return NULL;
	return psprintf("CASE WHEN pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0 THEN true END",
					expression_list_sql(measure->fact_id));
}

/* The names are stored, in measure_type. */
static Series *
plan_part(const Shape *shape, const Series *shown, StatePart part, const StoredTable *state_table)
{
	static const char *const names[ROLLED_UP_PARTS] = {[PART_SUM] = "sum",
													   [PART_COUNT] = "count",
													   [PART_SCALES] = "scales",
													   [PART_FACTS] = "facts"};
	MeasureSpec spec = shown->measure->spec;
	Series *series;

	Assert(part < ROLLED_UP_PARTS && state_table != NULL);
	spec.aggregate = part == PART_SUM || part == PART_SCALES ? "sum" : "count";
	if (part == PART_SCALES && spec.fact_id != NULL)
		spec.recode_merged = scale_count;
	else if (part == PART_SCALES)
		spec.value = scale_counter(shown->measure->value);
	if (part == PART_FACTS)
	{
		spec.weight = spec.fact_id = spec.counterparty = NULL;
		spec.value = tallied_value(shown->measure);
		spec.is_tally = true;
	}
	series = series_create(measure_check(shape, &spec), state_table,
						   psprintf("%s of %s", names[part], shown->type), NULL);
	series->shown = shown;
	return series;
}

static MeasureState *
plan_state(const Shape *shape, Series *shown, const StoredTable *state_table)
{
	const Measure *measure = shown->measure;
	MeasureState *state = palloc0(sizeof(MeasureState));

	state->shown = shown;
	if (measure->aggregate == AGGREGATE_AVG)
	{
		state->parts[PART_AVERAGE] = shown;
		state->parts[PART_SUM] = plan_part(shape, shown, PART_SUM, state_table);
		state->parts[PART_COUNT] = plan_part(shape, shown, PART_COUNT, state_table);
		if (measure->scale == ANY_SCALE)
			state->parts[PART_SCALES] = plan_part(shape, shown, PART_SCALES, state_table);
	}
	else if (!aggregate_info(measure->aggregate)->is_invertible)
		state->parts[PART_EXTREME] = shown;
	else
		state->parts[measure->aggregate == AGGREGATE_SUM ? PART_SUM : PART_COUNT] = shown;
	if (measure->groups != NIL)
		state->parts[PART_FACTS] = plan_part(shape, shown, PART_FACTS, state_table);
	return state;
}

/* Measures that share a table share its state table, which is added to the list when first met. */
static const StoredTable *
plan_state_table(const StoredTable *table, List **state_tables)
{
	Oid relid = state_table_find(table);
	ListCell *cell;

	foreach (cell, *state_tables)
		if (((StoredTable *) lfirst(cell))->relid == relid)
			return lfirst(cell);
	*state_tables = lappend(*state_tables, plan_measure_table(relid, table->columns, true));
	return llast(*state_tables);
}

List *
measure_states_plan(const RefreshPlan *plan)
{
	List *state_tables = NIL;
	List *states = NIL;
	ListCell *cell;

	Assert(list_length(plan->series) == list_length(plan->measures));
	foreach (cell, plan->series)
	{
		Series *shown = lfirst(cell);
		const StoredTable *state_table = NULL;

		if (measure_needs_state_table(shown->measure))
			state_table = plan_state_table(shown->table, &state_tables);
		states = lappend(states, plan_state(plan->stored->shape, shown, state_table));
	}
	return states;
}

List *
private_series(const List *states)
{
	List *series = NIL;
	ListCell *cell;

	foreach (cell, states)
	{
		const MeasureState *state = lfirst(cell);

		for (StatePart part = 0; part < STATE_PARTS; part++)
			if (state->parts[part] != NULL && state->parts[part] != state->shown)
				series = lappend(series, state->parts[part]);
	}
	return series;
}

int32
measure_state_scale(const MeasureState *state, const FullTotals *totals)
{
	const Series *sum = state->parts[PART_SUM];

	return sum ? rollup_scale(totals_rollup(totals, sum)) : 0;
}
