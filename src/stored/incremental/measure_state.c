#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "fold/fold.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/created_relation.h"
#include "stored/incremental/measure_state.h"

#define COUNT_DIGITS 12

bool
measure_is_additive(const Measure *measure)
{
	return measure->fact_id == NIL &&
		   (measure->aggregate == AGGREGATE_SUM || measure->aggregate == AGGREGATE_COUNT ||
			measure->aggregate == AGGREGATE_AVG);
}

List *
tables_needing_state(const RefreshPlan *plan)
{
	List *tables = NIL;
	ListCell *cell;

	foreach (cell, plan->series)
	{
		const Series *series = lfirst(cell);
		const Measure *measure = series->measure;

		if (measure_is_additive(measure) &&
			(measure->aggregate == AGGREGATE_AVG || measure->groups != NIL))
			tables = list_append_unique_ptr(tables, series->table);
	}
	return tables;
}

static char *
schema_of(Oid relid)
{
	return get_namespace_name(get_rel_namespace(relid));
}

char *
state_table_name(const Difference *table)
{
	return makeObjectName(get_rel_name(table->relid), NULL, "tally");
}

Oid
state_table_find(const Difference *table)
{
	Oid relid = RangeVarGetRelid(makeRangeVar(schema_of(table->relid), state_table_name(table), -1),
								 AccessShareLock, true);
	const List *present = OidIsValid(relid) ? present_columns(relid) : NIL;
	ListCell *cell;

	if (list_length(present) != list_length(table->columns))
		return InvalidOid;
	foreach (cell, table->columns)
		if (!column_fits(lfirst(cell), column_named(present, ((OwnedColumn *) lfirst(cell))->name)))
			return InvalidOid;
	return relid;
}

Oid
state_table_create(const StoredObject *object, const Difference *table)
{
	OwnedTable state = {.schema = schema_of(table->relid),
						.name = state_table_name(table),
						.comment = "running sums and counts for incremental refresh",
						.key_kind = OWNED_KEY_INDEX,
						.drops_users_columns = true};
	ListCell *cell;

	if (OidIsValid(created_relation_find(object, state.schema, state.name)))
		created_relation_drop(object, state.schema, state.name);
	foreach (cell, table->columns)
	{
		const OwnedColumn *like = lfirst(cell);
		OwnedColumn *column = owned_column(like->name, like->type, like->collation, NULL);
		int position = foreach_current_index(cell);

		state.columns = lappend(state.columns, column);
		if (position <= SUMMARY_COLUMN_TYPE || position >= SUMMARY_COLUMN_FIRST_GROUP)
			state.key = lappend(state.key, column);
	}
	return owned_table_define(object, &state);
}

void
state_table_drop(const StoredObject *object, Oid relid)
{
	created_relation_drop(object, schema_of(relid), get_rel_name(relid));
}

/*
 * An average has at least as many decimals as any of its inputs. A maximum cannot be undone, but a
 * count for each scale can, and one long number holds them all, in COUNT_DIGITS digits each.
 * Division shows no more than NUMERIC_MAX_DISPLAY_SCALE decimals.
 */
static char *
scale_counter(const SqlExpr *value)
{
	return psprintf(
		"CASE WHEN pg_catalog.scale(%1$s) OPERATOR(pg_catalog.>) %2$d "
		"THEN pg_catalog.textcat('1e', pg_catalog.int4mul(%3$d, pg_catalog.int4mi("
		"least(pg_catalog.scale(%1$s), %4$d), %5$d))::pg_catalog.text)::pg_catalog.numeric END",
		value->sql, SHORT_SCALE, COUNT_DIGITS, NUMERIC_MAX_DISPLAY_SCALE, SHORT_SCALE + 1);
}

int
largest_long_scale(Datum scales)
{
	int digits = strlen(DatumGetCString(DirectFunctionCall1(numeric_out, scales)));

	return SHORT_SCALE + 1 + (digits - 1) / COUNT_DIGITS;
}

static void
open_part(RefreshPlan *plan, MeasureState *state, StatePart part)
{
	static const char *const names[ADDITIVE_PARTS] = {"sum", "count", "scales", "facts"};
	const Series *shown = state->shown;
	MeasureSpec spec = shown->measure->spec;

	spec.aggregate = part == PART_SUM || part == PART_SCALES ? "sum" : "count";
	if (part == PART_SCALES)
		spec.value = scale_counter(shown->measure->value);
	if (part == PART_FACTS)
		spec.value = spec.weight = NULL;
	state->parts[part] = series_create(
		measure_check(plan->stored->shape, &spec),
		refresh_plan_measure_table(plan, state_table_find(shown->table), shown->table->columns),
		psprintf("%s of %s", names[part], shown->type), NULL);
	plan->series = lappend(plan->series, state->parts[part]);
}

static MeasureState *
open_state(RefreshPlan *plan, Series *shown)
{
	const Measure *measure = shown->measure;
	MeasureState *state = palloc0(sizeof(MeasureState));

	state->shown = shown;
	if (!measure_is_additive(measure))
		return state;
	if (measure->aggregate == AGGREGATE_AVG)
	{
		state->parts[PART_AVERAGE] = shown;
		open_part(plan, state, PART_SUM);
		open_part(plan, state, PART_COUNT);
		if (measure->scale == ANY_SCALE)
			open_part(plan, state, PART_SCALES);
	}
	else
		state->parts[measure->aggregate == AGGREGATE_SUM ? PART_SUM : PART_COUNT] = shown;
	if (measure->groups != NIL)
		open_part(plan, state, PART_FACTS);
	return state;
}

List *
measure_states_open(RefreshPlan *plan)
{
	List *states = NIL;

	for (int i = 0; i < list_length(plan->measures); i++)
		states = lappend(states, open_state(plan, list_nth(plan->series, i)));
	return states;
}
