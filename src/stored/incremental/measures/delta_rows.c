/* Gathers the rollups' rows by node and group, which each version numbers in its own way. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "argument/keytype.h"
#include "fold/amount.h"
#include "forest/keymap.h"
#include "stored/incremental/measures/delta_rows.h"
#include "stored/measure_rows.h"

/* One row of the delta. */
typedef struct PairedRow
{
	int32 nodes[VERSIONS];
	int32 group;
	Numeric changes[ROLLED_UP_PARTS][FACT_SETS]; /* NULL for none */
	Numeric earlier_extremes[FACT_SETS];
	bool comes_or_goes; /* with all the other periods of its node and series */
} PairedRow;

typedef struct RowPairing
{
	const MeasureDelta *delta;
	const HierarchyPair *pair;
	KeyMap *groups; /* NULL without any */
	KeyList group;
	KeyMap *places; /* in `rows`, by node and group */
	KeyList place;
	PairedRow *rows;
	Size capacity;
	Datum *values; /* room for a row of the delta */
	bool *nulls;
} RowPairing;

bool
value_is_finite(Datum value)
{
	return !numeric_is_nan(DatumGetNumeric(value)) && !numeric_is_inf(DatumGetNumeric(value));
}

bool
value_is_zero(Datum value)
{
	Amount amount;

	if (amount_decode(value, &amount))
		return amount.digits == 0;
	return DatumGetBool(
		DirectFunctionCall2(numeric_eq, value, NumericGetDatum(int64_to_numeric(0))));
}

static TupleDesc
delta_row_type(const MeasureDelta *delta)
{
	const List *stored = delta->state->shown->table->columns;
	TupleDesc columns = CreateTemplateTupleDesc(
		delta_new_id_column(delta) + 1 + (delta->state->parts[PART_EXTREME] ? FACT_SETS : 0));

	for (int i = 0; i < columns->natts; i++)
	{
		const OwnedColumn *like = list_nth(stored, SUMMARY_COLUMN_FIRST_VALUE);

		if (i == 0 || i == delta_new_id_column(delta))
			like = list_nth(stored, SUMMARY_COLUMN_NODE_ID);
		else if (i <= delta->groups)
			like = list_nth(stored, SUMMARY_COLUMN_FIRST_GROUP + i - 1);
		TupleDescInitEntry(columns, i + 1, psprintf("c%d", i), like->type, -1, 0);
		TupleDescInitEntryCollation(columns, i + 1, like->collation);
	}
	return columns;
}

char *
delta_stored_row_query(const MeasureDelta *delta, StatePart part, const char *node_id)
{
	List *values = NIL;

	for (int i = 1; i <= delta->groups; i++)
		values = lappend(values, psprintf("delta.c%d", i));
	if (part == PART_FACTS && has_periods(delta_timing(delta)))
		llast(values) = "NULL::pg_catalog.date";
	return series_row_query(delta->state->parts[part], node_id, values);
}

RowStore *
delta_new_keys(const MeasureDelta *delta, Changes *changes)
{
	TupleDesc columns = CreateTemplateTupleDesc(1 + delta->groups + 1);

	for (int i = 1; i < columns->natts; i++)
		TupleDescCopyEntry(columns, i, delta->rows->columns, i);
	TupleDescInitEntry(columns, columns->natts, "place", INT4OID, -1, 0);
	return changes_new_rows(changes, columns);
}

static int32
shared_group(RowPairing *pairing, const Rollup *rollup, int32 group)
{
	int32 shared = 0;

	if (pairing->groups == NULL)
		return 0;
	rollup_group_values(rollup, group, pairing->values, pairing->nulls);
	key_list_clear(&pairing->group);
	key_list_add_values(&pairing->group, pairing->values, pairing->nulls);
	keymap_intern(pairing->groups, &pairing->group, &shared);
	return shared;
}

/* A node that is gone goes by its earlier number, which is made negative. */
static PairedRow *
paired_row(RowPairing *pairing, Version version, int32 node, int32 group)
{
	Size known = pairing->places->keys.count;
	PairedRow row = {.group = group};
	int32 place;

	row.nodes[version] = node;
	row.nodes[other_version(version)] = node_twin(pairing->pair, version, node);
	key_list_clear(&pairing->place);
	key_list_add_word(
		&pairing->place,
		(uint64) group << 32 |
			(uint32) (row.nodes[VERSION_NOW] != NO_NODE ? row.nodes[VERSION_NOW] : ~node));
	keymap_intern(pairing->places, &pairing->place, &place);
	reserve_array(pairing->rows, pairing->capacity, known + 1);
	if ((Size) place == known)
		pairing->rows[place] = row;
	return &pairing->rows[place];
}

static bool
has_values(const RollupRow *row, StatePart part)
{
	for (int set = 0; set < FACT_SETS; set++)
		if (!row->nulls[set] && (part == PART_EXTREME || !value_is_zero(row->values[set])))
			return true;
	return false;
}

static bool
add_values(Numeric *changes, const RollupRow *row, Version version)
{
	for (int set = 0; set < FACT_SETS; set++)
	{
		Numeric value;

		if (row->nulls[set] || value_is_zero(row->values[set]))
			continue;
		if (!value_is_finite(row->values[set]))
			return false;
		value = DatumGetNumeric(row->values[set]);
		if (changes[set] != NULL)
			changes[set] = numeric_add_opt_error(changes[set], value, NULL);
		else if (version == VERSION_BEFORE)
			changes[set] = DatumGetNumeric(DirectFunctionCall1(numeric_uminus, row->values[set]));
		else
			changes[set] = numeric_copy(value);
	}
	return true;
}

static void
keep_extremes(PairedRow *paired, const RollupRow *row, Version version)
{
	Numeric *extremes =
		version == VERSION_NOW ? paired->changes[PART_EXTREME] : paired->earlier_extremes;

	for (int set = 0; set < FACT_SETS; set++)
		if (!row->nulls[set])
			extremes[set] = numeric_copy(DatumGetNumeric(row->values[set]));
}

/* The earlier version must come first. */
static bool
add_rollup(RowPairing *pairing, Rollup *rollup, Version version, StatePart part)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	int32 own_group = -1;
	int32 group = 0;
	bool is_finite = true;
	RollupRow row;

	for (Size count = 1; is_finite; count++)
	{
		PairedRow *paired;
		bool has_row;

		CHECK_FOR_INTERRUPTS();
		job_check_memory_often(count);
		MemoryContextReset(row_context);
		MemoryContextSwitchTo(row_context);
		has_row = rollup_next(rollup, &row);
		MemoryContextSwitchTo(caller);
		if (!has_row)
			break;
		if (!has_values(&row, part) && !node_is_recast(pairing->pair, version, row.node))
			continue;
		if (row.group != own_group)
			group = shared_group(pairing, rollup, own_group = row.group);
		paired = paired_row(pairing, version, row.node, group);
		if (part == PART_EXTREME)
			keep_extremes(paired, &row, version);
		else
			is_finite = add_values(paired->changes[part], &row, version);
	}
	MemoryContextDelete(row_context);
	return is_finite;
}

static void
set_id(const RowPairing *pairing, const PairedRow *row, Version version, int column)
{
	pairing->nulls[column] = row->nodes[version] == NO_NODE;
	if (!pairing->nulls[column])
		pairing->values[column] =
			hierarchy_id(pairing->pair->versions[version], row->nodes[version]);
}

/* Returns whether the two differ, if only in their decimals. */
static bool
set_extremes(const RowPairing *pairing, const PairedRow *row, int set)
{
	int now_column = delta_part_column(pairing->delta, PART_EXTREME) + set;
	int before_column = delta_earlier_extreme_column(pairing->delta) + set;
	Numeric now = row->changes[PART_EXTREME][set];
	Numeric before = row->earlier_extremes[set];

	pairing->values[now_column] = NumericGetDatum(now);
	pairing->nulls[now_column] = now == NULL;
	pairing->values[before_column] = NumericGetDatum(before);
	pairing->nulls[before_column] = before == NULL;
	if (now == NULL || before == NULL)
		return now != before;
	return !datum_image_eq(NumericGetDatum(now), NumericGetDatum(before), false, -1);
}

/* A node on a loop has only a value of its own. Returns whether any of the values changes. */
static bool
set_changes(const RowPairing *pairing, const PairedRow *row, Datum zero)
{
	int32 node = row->nodes[VERSION_NOW];
	bool on_loop =
		node != NO_NODE && pairing->pair->versions[VERSION_NOW]->forest->flags[node].on_loop;
	bool changes = false;

	for (StatePart part = 0; part < ROLLED_UP_PARTS; part++)
		for (int set = 0; set < FACT_SETS; set++)
		{
			int column = delta_part_column(pairing->delta, part) + set;
			Numeric change = row->changes[part][set];

			if (part == PART_EXTREME && pairing->delta->state->parts[part] != NULL)
			{
				changes |= set_extremes(pairing, row, set);
				continue;
			}
			pairing->values[column] = change ? NumericGetDatum(change) : zero;
			pairing->nulls[column] =
				pairing->delta->state->parts[part] == NULL || (on_loop && set != OWN_FACTS);
			changes = changes || (change != NULL && !value_is_zero(NumericGetDatum(change)));
		}
	return changes;
}

static inline Version
version_with_node(const PairedRow *row)
{
	return row->nodes[VERSION_NOW] != NO_NODE ? VERSION_NOW : VERSION_BEFORE;
}

static void
set_key(const RowPairing *pairing, const PairedRow *row)
{
	set_id(pairing, row, VERSION_BEFORE, 0);
	set_id(pairing, row, VERSION_NOW, delta_new_id_column(pairing->delta));
	if (pairing->groups != NULL)
		key_decode(pairing->group.layout, key_at(&pairing->groups->keys, row->group).words,
				   pairing->values + 1, pairing->nulls + 1);
}

/* The place of the row for the same node and series in a period, or of their tally. */
static Size
place_in_period(RowPairing *pairing, Size place, NullableDatum first_day)
{
	PairedRow row = pairing->rows[place];
	Version version = version_with_node(&row);
	const PairedRow *found;
	int32 group;

	set_key(pairing, &row);
	pairing->values[pairing->delta->groups] = first_day.value;
	pairing->nulls[pairing->delta->groups] = first_day.isnull;
	key_list_clear(&pairing->group);
	key_list_add_values(&pairing->group, pairing->values + 1, pairing->nulls + 1);
	keymap_intern(pairing->groups, &pairing->group, &group);
	found = paired_row(pairing, version, row.nodes[version], group);
	return found - pairing->rows;
}

/* The slot has a row's place, and its stored tally. A node on a loop has only its own. */
static void
complete_periods(TupleTableSlot *slot, void *argument)
{
	RowPairing *pairing = argument;
	PeriodScheme calendar = delta_timing(pairing->delta)->rules.calendar;
	PeriodRange periods = pairing->delta->finding->periods.rows;
	Size place = DatumGetInt32(slot->tts_values[0]);
	bool on_loop = slot->tts_isnull[2];
	Numeric change = pairing->rows[place].changes[PART_FACTS][on_loop ? OWN_FACTS : ALL_FACTS];
	Datum stored = slot->tts_values[on_loop ? 1 : 2];

	if (!slot->tts_isnull[1] && !value_is_zero(stored) &&
		(change == NULL ||
		 !value_is_zero(DirectFunctionCall2(numeric_add, stored, NumericGetDatum(change)))))
		return;
	for (Period period = periods.first; period <= periods.last; period++)
	{
		Size added = place_in_period(
			pairing, place, (NullableDatum){DateADTGetDatum(period_first_day(calendar, period))});

		CHECK_FOR_INTERRUPTS();
		pairing->rows[added].comes_or_goes = true;
	}
}

/* A node and series have a row for every period or for none, as their tally says. */
static void
follow_tallies(RowPairing *pairing, Changes *changes)
{
	const MeasureDelta *delta = pairing->delta;
	int place_column = delta->groups + 1;
	Size count = pairing->places->keys.count;
	QueryInputs inputs = {0};
	RowStore *tallies = delta_new_keys(delta, changes);

	for (Size place = 0; place < count; place++)
	{
		CHECK_FOR_INTERRUPTS();
		set_key(pairing, &pairing->rows[place]);
		pairing->values[place_column] = Int32GetDatum(place);
		pairing->nulls[place_column] = false;
		if (pairing->nulls[delta->groups])
			rowstore_add(tallies, pairing->values, pairing->nulls);
	}
	rowstore_offer(tallies, &inputs);
	query_read(psprintf("SELECT delta.place, tally.node_value, tally.total_value FROM %s delta "
						"LEFT JOIN LATERAL (%s) tally ON true",
						tallies->name, delta_stored_row_query(delta, PART_FACTS, "delta.c0")),
			   &inputs, NULL, complete_periods, pairing);

	count = pairing->places->keys.count;
	for (Size place = 0; place < count; place++)
	{
		Size tally = place_in_period(pairing, place, (NullableDatum){.isnull = true});

		CHECK_FOR_INTERRUPTS();
		if (tally != place)
			memcpy(pairing->rows[place].changes[PART_FACTS],
				   pairing->rows[tally].changes[PART_FACTS],
				   sizeof(pairing->rows[tally].changes[PART_FACTS]));
	}
}

static void
store_rows(const RowPairing *pairing)
{
	const MeasureDelta *delta = pairing->delta;
	Datum zero = NumericGetDatum(int64_to_numeric(0));

	for (Size i = 0; i < pairing->places->keys.count; i++)
	{
		const PairedRow *row = &pairing->rows[i];
		Version version = version_with_node(row);

		CHECK_FOR_INTERRUPTS();
		if (!set_changes(pairing, row, zero) && !row->comes_or_goes &&
			!node_is_recast(pairing->pair, version, row->nodes[version]))
			continue;
		set_key(pairing, row);
		rowstore_add(delta->rows, pairing->values, pairing->nulls);
	}
}

static void
begin_pairing(RowPairing *pairing)
{
	const List *groups = pairing->delta->state->shown->measure->groups;
	int width = pairing->delta->rows->columns->natts;

	pairing->values = new_zeroed_array(Datum, width);
	pairing->nulls = new_array(bool, width);
	pairing->places = keymap_create(&word_layout);
	key_list_init(&pairing->place, &word_layout);
	if (groups == NIL)
		return;
	pairing->groups = keymap_create(layout_for_keys(groups, true));
	key_list_init(&pairing->group, pairing->groups->keys.layout);
}

bool
delta_fill_rows(MeasureDelta *delta, Changes *changes, const HierarchyPair *pair,
				const DeltaRollups *rollups)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll delta", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	RowPairing pairing = {delta, pair};
	bool is_finite = true;

	delta->rows = changes_new_rows(changes, delta_row_type(delta));
	begin_pairing(&pairing);
	for (Version version = 0; version < VERSIONS; version++)
		for (StatePart part = 0; part < ROLLED_UP_PARTS && is_finite; part++)
			if (rollups->parts[version][part] != NULL)
				is_finite = add_rollup(&pairing, rollups->parts[version][part], version, part);
	if (is_finite && has_periods(delta_timing(delta)))
		follow_tallies(&pairing, changes);
	if (is_finite)
		store_rows(&pairing);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return is_finite;
}
