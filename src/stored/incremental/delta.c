/*
 * The changed facts are rolled up their branch by the usual engine, the removed ones negated. That
 * gives each node, or pair of node and group, a step, which is added to its stored row.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "fold/fold.h"
#include "pg/quote.h"
#include "stored/group_match.h"
#include "stored/incremental/branch.h"
#include "stored/incremental/delta.h"
#include "stored/incremental/measure_state.h"

/* A row of steps has the node, the groups, and then the values of each account. */
#define DELTA_VALUES (ADDITIVE_PARTS * FACT_SETS)

/* The work on one ledger. */
typedef struct MeasureDelta
{
	const MeasureState *state;
	const Measure *measure;
	int groups;
	const TableChanges *changes;
	Rollup *rollups[ADDITIVE_PARTS]; /* of the changes; NULL for an account that is not kept */
	TupleDesc row_type;
	Tuplestorestate *rows;
	MemoryContext row_context;
	const char *full_reason;
} MeasureDelta;

/* The format has a %s for the measure. */
static void
require_full_refresh(MeasureDelta *delta, const char *format)
{
	if (delta->full_reason == NULL)
		delta->full_reason = MemoryContextStrdup(GetMemoryChunkContext(delta),
												 psprintf(format, delta->state->shown->type));
}

static bool
is_finite(Datum value)
{
	return !numeric_is_nan(DatumGetNumeric(value)) && !numeric_is_inf(DatumGetNumeric(value));
}

static bool
is_zero(Datum value)
{
	return DatumGetBool(
		DirectFunctionCall2(numeric_eq, value, NumericGetDatum(int64_to_numeric(0))));
}

static Datum
with_scale(Datum value, int scale)
{
	return NumericGetDatum(numeric_with_scale(DatumGetNumeric(value), scale));
}

static TupleDesc
delta_row_type(const MeasureDelta *delta)
{
	TupleDesc row_type = delta->state->shown->table->row_type;
	TupleDesc columns = CreateTemplateTupleDesc(1 + delta->groups + DELTA_VALUES);

	for (AttrNumber i = 1; i <= columns->natts; i++)
	{
		int like = i == 1					? SUMMARY_COLUMN_NODE_ID
				   : i <= 1 + delta->groups ? SUMMARY_COLUMN_FIRST_GROUP + i - 2
											: SUMMARY_COLUMN_FIRST_VALUE;

		TupleDescCopyEntry(columns, i, row_type, like + 1);
		namestrcpy(&TupleDescAttr(columns, i - 1)->attname, psprintf("c%d", i - 1));
	}
	return columns;
}

/* The sum, over the changed rows, of what each adds to the account. */
static Measure *
delta_measure(const Measure *part, const Shape *branch, const TableChanges *changes)
{
	MeasureSpec spec = part->spec;
	const char *value = "1";

	if (part->aggregate == AGGREGATE_SUM)
		value = part->value->sql;
	else if (part->value != NULL)
		value = psprintf("pg_catalog.num_nonnulls(%s)", part->value->sql);
	spec.facts = (RowSource){.query = psprintf("SELECT * FROM %s", changes->name)};
	spec.value = psprintf("pg_catalog.numeric_mul(%s, " CHANGE_COUNT ")", value);
	spec.aggregate = "sum";
	return measure_check(branch, &spec);
}

/* Adds the measures that it needs rolled up to the list. */
static MeasureDelta *
begin_delta(const MeasureState *state, const Shape *branch, const Changes *changes, List **measures)
{
	MeasureDelta *delta = palloc0(sizeof(MeasureDelta));

	delta->state = state;
	delta->measure = state->shown->measure;
	delta->groups = list_length(delta->measure->groups);
	delta->changes = changes_of(changes, delta->measure);
	delta->row_type = delta_row_type(delta);
	delta->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	for (StatePart part = 0; part < ADDITIVE_PARTS; part++)
		if (state->parts[part] != NULL)
			*measures = lappend(*measures,
								delta_measure(state->parts[part]->measure, branch, delta->changes));
	return delta;
}

/* Returns whether any of the values is other than zero. */
static bool
set_delta_values(MeasureDelta *delta, TableRow delta_row, StatePart part, const RollupRow *row)
{
	int first = 1 + delta->groups + part * FACT_SETS;
	bool moves = false;

	for (int set = 0; set < FACT_SETS; set++)
	{
		delta_row.values[first + set] = row->values[set];
		delta_row.nulls[first + set] = row->nulls[set];
		if (row->nulls[set])
			continue;
		if (!is_finite(row->values[set]))
			require_full_refresh(delta, "a changed value of measure \"%s\" is NaN or infinite");
		moves = moves || !is_zero(row->values[set]);
	}
	return moves;
}

/* The accounts' rollups have the same facts, so they give the same rows in the same order. */
static bool
add_next_delta_row(MeasureDelta *delta, const Hierarchy *branch, TableRow delta_row)
{
	const Rollup *leader = NULL;
	RollupRow key = {0};
	bool moves = false;

	for (StatePart part = 0; part < ADDITIVE_PARTS; part++)
	{
		RollupRow row;

		if (delta->rollups[part] == NULL)
			continue;
		if (!rollup_next(delta->rollups[part], &row))
			return false;
		if (leader != NULL && (row.node != key.node || row.group != key.group))
			elog(ERROR, "rollups of the same facts are out of step");
		leader = delta->rollups[part];
		key = row;
		moves |= set_delta_values(delta, delta_row, part, &row);
	}
	if (moves)
	{
		delta_row.values[0] = hierarchy_id(branch, key.node);
		delta_row.nulls[0] = false;
		if (delta->groups > 0)
			rollup_group_values(leader, key.group, delta_row.values + 1, delta_row.nulls + 1);
		tuplestore_putvalues(delta->rows, delta->row_type, delta_row.values, delta_row.nulls);
	}
	return true;
}

static void
add_delta_rows(MeasureDelta *delta, const Hierarchy *branch)
{
	int width = delta->row_type->natts;
	TableRow delta_row = {palloc0(width * sizeof(Datum)), memset(palloc(width), true, width)};
	MemoryContext caller = MemoryContextSwitchTo(delta->row_context);

	while (add_next_delta_row(delta, branch, delta_row))
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(delta->row_context);
	}
	MemoryContextSwitchTo(caller);
}

/* Every sum shows the largest scale among the values, so if that changes, all rows do. */
static void
check_scale(MeasureDelta *delta, const Shape *whole)
{
	int scale = delta->state->scale;
	int changed = rollup_scale(delta->rollups[PART_SUM]);

	if (changed > scale || (changed == scale && scale > 0 && delta->changes->has_removals &&
							!scale_is_in_use(whole, delta->measure, scale)))
		require_full_refresh(delta, "the number of decimals in measure \"%s\" changed");
}

/* Finds the stored row of a step. */
static char *
lookup_query(const MeasureDelta *delta, const Series *series)
{
	const List *columns = series->table->columns;
	const char *query = psprintf(
		"%s WHERE %s AND stored.measure_type OPERATOR(pg_catalog.=) %s",
		difference_select(series->table),
		quote_equality("stored.node_id", "step.c0", ((OwnedColumn *) linitial(columns))->type),
		quote_literal_cstr(series->type));
	List *values = NIL;

	for (int i = 1; i <= delta->groups; i++)
		values = lappend(values, psprintf("step.c%d", i));
	return group_match_query(query, list_copy_tail(columns, SUMMARY_COLUMN_FIRST_GROUP), values);
}

/* Gives each step, and then its stored row in each of the accounts. */
static char *
stored_rows_query(const MeasureDelta *delta)
{
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT * FROM steps step");
	for (StatePart part = 0; part < STATE_PARTS; part++)
		if (delta->state->parts[part] != NULL)
			appendStringInfo(&sql, " LEFT JOIN LATERAL (%s) account_%d ON true",
							 lookup_query(delta, delta->state->parts[part]), part);
	return sql.data;
}

/* A step is NULL only for a node on a loop, where the result is too. */
static void
add_delta(RollupRow *result, TableRow stored, TableRow delta_row, int scale)
{
	for (int set = 0; set < FACT_SETS; set++)
	{
		int column = SUMMARY_COLUMN_FIRST_VALUE + set;
		Datum value = delta_row.values[set];

		result->nulls[set] = delta_row.nulls[set];
		if (delta_row.nulls[set])
			continue;
		if (!stored.nulls[column])
			value = DirectFunctionCall2(numeric_add, stored.values[column], value);
		result->values[set] = with_scale(value, scale);
	}
}

/* An average has at least as many decimals as any of its own inputs. */
static Datum
average(MeasureDelta *delta, const RollupRow *results, FactSet set)
{
	Datum sum = results[PART_SUM].values[set];
	Datum count = results[PART_COUNT].values[set];
	Datum scales = results[PART_SCALES].values[set];
	Datum result;

	if (delta->measure->scale != ANY_SCALE)
		return DirectFunctionCall2(numeric_div, sum, count);
	if (!is_zero(scales))
		return DirectFunctionCall2(numeric_div, with_scale(sum, largest_long_scale(scales)), count);

	result = DirectFunctionCall2(numeric_div, with_scale(sum, 0), count);
	if (is_finite(result) && numeric_shown_scale(DatumGetNumeric(result)) < SHORT_SCALE)
		require_full_refresh(
			delta, "an average of measure \"%s\" is so large that its decimals are in doubt");
	return result;
}

static void
derive_average(MeasureDelta *delta, RollupRow *results)
{
	const RollupRow *count = &results[PART_COUNT];
	RollupRow *result = &results[PART_AVERAGE];

	for (int set = 0; set < FACT_SETS; set++)
	{
		result->nulls[set] = count->nulls[set] || is_zero(count->values[set]);
		if (!result->nulls[set])
			result->values[set] = average(delta, results, set);
	}
}

static bool
has_facts(const RollupRow *facts)
{
	return !is_zero(facts->values[facts->nulls[ALL_FACTS] ? OWN_FACTS : ALL_FACTS]);
}

/* Without a result, the row is to go. */
static void
apply_to_row(const MeasureDelta *delta, const Series *series, TableRow key, TableRow stored,
			 const RollupRow *result)
{
	Difference *table = series->table;
	bool is_stored = !stored.nulls[SUMMARY_COLUMN_NODE_ID];

	if (result == NULL)
	{
		if (is_stored)
			difference_remove(table, stored);
		return;
	}
	series_fill_row(series, key.values[0], result);
	memcpy(table->fresh.values + SUMMARY_COLUMN_FIRST_GROUP, key.values + 1,
		   delta->groups * sizeof(Datum));
	memcpy(table->fresh.nulls + SUMMARY_COLUMN_FIRST_GROUP, key.nulls + 1,
		   delta->groups * sizeof(bool));
	if (is_stored)
		difference_compare(table, stored);
	else
		difference_add(table);
}

static void
apply_delta_row(TupleTableSlot *slot, void *argument)
{
	MeasureDelta *delta = argument;
	Series *const *parts = delta->state->parts;
	MemoryContext caller = MemoryContextSwitchTo(delta->row_context);
	int column = delta->row_type->natts;
	TableRow stored[STATE_PARTS] = {0};
	RollupRow results[STATE_PARTS] = {0};
	bool stays;

	for (StatePart part = 0; part < STATE_PARTS; part++)
	{
		if (parts[part] == NULL)
			continue;
		stored[part] = table_row_at(slot, column);
		column += parts[part]->table->row_type->natts;
		if (delta->groups == 0 && stored[part].nulls[SUMMARY_COLUMN_NODE_ID])
			require_full_refresh(delta, "a stored row of measure \"%s\" is missing");
		if (part == PART_AVERAGE)
			derive_average(delta, results);
		else
			add_delta(&results[part], stored[part],
					  table_row_at(slot, 1 + delta->groups + part * FACT_SETS),
					  part == PART_SUM ? delta->state->scale : 0);
	}

	stays = parts[PART_FACTS] == NULL || has_facts(&results[PART_FACTS]);
	for (StatePart part = 0; part < STATE_PARTS; part++)
		if (parts[part] != NULL)
			apply_to_row(delta, parts[part], table_row_at(slot, 0), stored[part],
						 stays ? &results[part] : NULL);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(delta->row_context);
}

/* Takes its rollups off the front of the list. */
static const char *
apply_delta(MeasureDelta *delta, const Shape *whole, const Hierarchy *branch, List **rollups)
{
	QueryInputs inputs = {0};

	delta->rows = tuplestore_begin_heap(false, false, row_buffer_size());
	for (StatePart part = 0; part < ADDITIVE_PARTS; part++)
		if (delta->state->parts[part] != NULL)
		{
			delta->rollups[part] = linitial(*rollups);
			*rollups = list_delete_first(*rollups);
		}
	add_delta_rows(delta, branch);
	if (delta->measure->aggregate == AGGREGATE_SUM && delta->measure->scale == ANY_SCALE)
		check_scale(delta, whole);
	query_add_rows(&inputs, "steps", delta->row_type, delta->rows);
	if (delta->full_reason == NULL)
		query_read(stored_rows_query(delta), &inputs, "applying changes", apply_delta_row, delta);
	tuplestore_end(delta->rows);
	return delta->full_reason;
}

static const char *
apply_deltas(const List *states, const Shape *whole, const Shape *branch, const Changes *changes,
			 int64 *nodes)
{
	List *deltas = NIL;
	List *measures = NIL;
	List *rollups;
	const Hierarchy *hierarchy;
	const char *reason = NULL;
	ListCell *cell;

	foreach (cell, states)
		deltas = lappend(deltas, begin_delta(lfirst(cell), branch, changes, &measures));
	hierarchy = hierarchy_read(branch, measures, NIL);
	*nodes = hierarchy->forest->count;
	rollups = rollup_measures(hierarchy, measures);
	for (int i = 0; i < list_length(deltas) && reason == NULL; i++)
		reason = apply_delta(list_nth(deltas, i), whole, hierarchy, &rollups);
	return reason;
}

const char *
deltas_compare(const RefreshPlan *plan, const List *states, const Changes *changes, int64 *nodes)
{
	List *changed = NIL;
	List *measures = NIL;
	const char *reason = "a node is missing from the node table";
	GucScope settings;
	Branch branch;
	ListCell *cell;

	foreach (cell, states)
	{
		const Series *shown = ((MeasureState *) lfirst(cell))->shown;

		if (changes_of(changes, shown->measure) == NULL)
			continue;
		if (!measure_is_additive(shown->measure))
			return psprintf("a fact cannot be taken out of measure \"%s\", which uses %s",
							shown->type,
							shown->measure->fact_id ? "fact_id" : shown->measure->spec.aggregate);
		changed = lappend(changed, lfirst(cell));
		measures = lappend(measures, shown->measure);
	}
	*nodes = 0;
	if (changed == NIL)
		return NULL;

	settings = branch_set_planner();
	branch = branch_find(plan, changes, measures);
	if (branch.shape != NULL)
		reason = apply_deltas(changed, plan->stored->shape, branch.shape, changes, nodes);
	branch_end(branch);
	guc_scope_end(settings);
	return reason;
}
