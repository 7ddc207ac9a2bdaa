/* Looks up the stored rows that the deltas concern, and works out what each should become. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "fold/fold.h"
#include "stored/incremental/changes/index_need.h"
#include "stored/incremental/measures/decimals.h"
#include "stored/incremental/measures/delta_compare.h"
#include "stored/incremental/measures/delta_rows.h"
#include "stored/measure_rows.h"

/* The comparison of one measure. */
typedef struct DeltaReader
{
	MeasureDelta *delta;
	Difference *differences[STATE_PARTS]; /* of the table that holds each part */
	MemoryContext row_context;
} DeltaReader;

/* The reason must outlast the current row. */
static void
require_recalculation(DeltaReader *reader, const char *format)
{
	MemoryContext caller = MemoryContextSwitchTo(MemoryContextGetParent(reader->row_context));

	delta_give_reason(reader->delta, format);
	MemoryContextSwitchTo(caller);
}

static Datum
with_scale(Datum value, int scale)
{
	return NumericGetDatum(numeric_with_scale(DatumGetNumeric(value), scale));
}

/* A query for each delta, followed by its stored row in each of the parts. */
static char *
stored_rows_query(const MeasureDelta *delta)
{
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "SELECT * FROM %s delta", delta->rows->name);
	for (StatePart part = 0; part < STATE_PARTS; part++)
		if (delta->state->parts[part] != NULL)
			appendStringInfo(&sql, " LEFT JOIN LATERAL (%s) part_%d ON true",
							 delta_stored_row_query(delta, part, "delta.c0"), part);
	return sql.data;
}

/* A delta is NULL only for a node on a loop, where the result is too. */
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

static void
take_values(RollupRow *result, TableRow delta_row)
{
	memcpy(result->values, delta_row.values, sizeof(result->values));
	memcpy(result->nulls, delta_row.nulls, sizeof(result->nulls));
}

/* An average has at least as many decimals as any of its own inputs. */
static Datum
average(DeltaReader *reader, const RollupRow *results, FactSet set)
{
	Datum sum = results[PART_SUM].values[set];
	Datum count = results[PART_COUNT].values[set];
	Datum scales = results[PART_SCALES].values[set];
	Datum result;

	if (reader->delta->state->shown->measure->scale != ANY_SCALE)
		return DirectFunctionCall2(numeric_div, sum, count);
	if (!value_is_zero(scales))
		return DirectFunctionCall2(numeric_div, with_scale(sum, largest_long_scale(scales)), count);

	result = DirectFunctionCall2(numeric_div, with_scale(sum, 0), count);
	if (value_is_finite(result) && numeric_shown_scale(DatumGetNumeric(result)) < SHORT_SCALE)
		require_recalculation(
			reader, "an average of measure \"%s\" is so large that its decimals are in doubt");
	return result;
}

static void
derive_average(DeltaReader *reader, RollupRow *results)
{
	const RollupRow *count = &results[PART_COUNT];
	RollupRow *result = &results[PART_AVERAGE];

	for (int set = 0; set < FACT_SETS; set++)
	{
		result->nulls[set] = count->nulls[set] || value_is_zero(count->values[set]);
		if (!result->nulls[set])
			result->values[set] = average(reader, results, set);
	}
}

static bool
has_facts(const RollupRow *facts)
{
	return !value_is_zero(facts->values[facts->nulls[ALL_FACTS] ? OWN_FACTS : ALL_FACTS]);
}

/* Without a result, the row is to go. */
static void
compare_part(const DeltaReader *reader, StatePart part, TableRow key, TableRow stored,
			 const RollupRow *result)
{
	const MeasureDelta *delta = reader->delta;
	Difference *difference = reader->differences[part];
	TableRow fresh = difference->fresh;
	bool is_stored = !stored.nulls[SUMMARY_COLUMN_NODE_ID];

	if (result == NULL)
	{
		if (is_stored)
			difference_remove(difference, stored);
		return;
	}
	series_fill_row(delta->state->parts[part], key.values[delta_new_id_column(delta)], result,
					fresh);
	memcpy(fresh.values + SUMMARY_COLUMN_FIRST_GROUP, key.values + 1,
		   delta->groups * sizeof(Datum));
	memcpy(fresh.nulls + SUMMARY_COLUMN_FIRST_GROUP, key.nulls + 1, delta->groups * sizeof(bool));
	if (is_stored)
		difference_compare(difference, stored);
	else
		difference_add(difference);
}

/* With periods, a row is either for the tally alone, or for all the other parts. */
static bool
is_row_of_part(const MeasureDelta *delta, const TupleTableSlot *slot, StatePart part)
{
	return !has_periods(delta_timing(delta)) ||
		   slot->tts_isnull[delta->groups] == (part == PART_FACTS);
}

static void
compare_row(TupleTableSlot *slot, void *argument)
{
	DeltaReader *reader = argument;
	const MeasureDelta *delta = reader->delta;
	Series *const *parts = delta->state->parts;
	MemoryContext caller = MemoryContextSwitchTo(reader->row_context);
	int column = delta->rows->columns->natts;
	TableRow stored[STATE_PARTS] = {0};
	RollupRow results[STATE_PARTS] = {0};
	bool is_new = slot->tts_isnull[0];
	bool stays = !slot->tts_isnull[delta_new_id_column(delta)];

	for (StatePart part = 0; part < STATE_PARTS; part++)
	{
		if (parts[part] == NULL)
			continue;
		stored[part] = table_row_at(slot, column);
		column += reader->differences[part]->row_type->natts;
		if (delta->groups == 0 && stays && !is_new && stored[part].nulls[SUMMARY_COLUMN_NODE_ID])
			require_recalculation(reader, "a stored row of measure \"%s\" is missing");
		if (part == PART_AVERAGE)
			derive_average(reader, results);
		else if (part == PART_EXTREME)
			take_values(&results[part], table_row_at(slot, delta_part_column(delta, part)));
		else
			add_delta(&results[part], stored[part],
					  table_row_at(slot, delta_part_column(delta, part)),
					  part == PART_SUM ? delta->scale : 0);
	}
	Assert(column == slot->tts_nvalid);

	stays &= parts[PART_FACTS] == NULL || has_facts(&results[PART_FACTS]);
	for (StatePart part = 0; part < STATE_PARTS; part++)
		if (parts[part] != NULL && is_row_of_part(delta, slot, part))
			compare_part(reader, part, table_row_at(slot, 0), stored[part],
						 stays ? &results[part] : NULL);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(reader->row_context);
}

static void
compare_measure(MeasureDelta *delta, const List *differences)
{
	DeltaReader reader = {.delta = delta,
						  .row_context = AllocSetContextCreate(CurrentMemoryContext, "hierroll row",
															   ALLOCSET_DEFAULT_SIZES)};
	QueryInputs inputs = {0};
	GucScope settings = lookups_set_planner();

	for (StatePart part = 0; part < STATE_PARTS; part++)
		if (delta->state->parts[part] != NULL)
			reader.differences[part] = difference_of(differences, delta->state->parts[part]->table);
	rowstore_offer(delta->rows, &inputs);
	query_read(stored_rows_query(delta), &inputs, "applying changes", compare_row, &reader);
	guc_scope_end(settings);
	MemoryContextDelete(reader.row_context);
}

List *
delta_compare(const RefreshPlan *plan, MeasureDelta *delta)
{
	List *differences = differences_create(plan);

	Assert(delta->reason == NULL && delta->rows != NULL);
	compare_measure(delta, differences);
	if (delta->reason == NULL)
		return differences;
	differences_end(differences);
	return NIL;
}
