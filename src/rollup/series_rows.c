/*
 * All periods of a series are swept over the same nodes, those that any of them reaches. A period
 * without facts then has its rows like any other.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "fold/slice.h"
#include "pg/compat.h"
#include "rollup/series_rows.h"

struct SeriesRows
{
	SeriesSource source;
	const Timeline *timeline; /* or NULL */
	const TimeRules *sums_by; /* NULL unless the rows are added up over periods here */
	MemoryContext context;
	int32 periods;
	int32 *fold_groups; /* by our group, NO_GROUP for one without facts */

	Slice current; /* with a timeline: the series' nodes in the current forest */
	const NodeSet *nodes;
	int32 group;
	Size next_member;
	Numeric *tallies; /* by node, for a tally with a timeline; they lie in the first context */

	/* The values of the period before, by member. They take turns in the two contexts. */
	Numeric (*sums)[FACT_SETS];
	Size sum_capacity;
	Period sums_end; /* the last period that they count in */
	bool has_sums;
	MemoryContext sum_contexts[2];
};

void
check_group_count(int32 series_count, PeriodRange range)
{
	if ((int64) series_count * period_count(range) >= PG_INT32_MAX)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%d groups in %d periods are too many", series_count, period_count(range)),
				errhint("Group by less, or take longer periods."));
}

static void
number_fold_groups(SeriesRows *rows)
{
	const Routing *routing = rows->source.routing;
	PeriodRange range = rows->source.range;
	int32 count = rows->source.series_count * rows->periods;
	bool has_pairs = routing->groups != NULL && routing->balances == NULL;

	rows->fold_groups = new_array(int32, count);
	for (int32 group = 0; group < count; group++)
		rows->fold_groups[group] = has_pairs ? NO_GROUP : group;
	for (int32 group = 0; has_pairs && group < period_group_count(routing->groups); group++)
	{
		uint64 pair = period_group_pair(routing->groups, group);
		Period period = pair_second(pair);

		if (period >= range.first && period <= range.last)
			rows->fold_groups[pair_first(pair) * rows->periods + period - range.first] = group;
	}
}

SeriesRows *
series_rows_create(const SeriesSource *source)
{
	const Routing *routing = source->routing;
	const TimeRules *rules = &routing->dating->plan.rules;
	SeriesRows *rows = palloc0(sizeof(SeriesRows));

	rows->source = *source;
	rows->timeline = routing->router ? routing->router->timeline : NULL;
	rows->context = CurrentMemoryContext;
	rows->periods = routing->groups ? period_count(source->range) : 1;
	rows->group = source->is_grouped ? -1 : 0;
	if (rows->timeline != NULL)
		slice_init(&rows->current, source->forest, source->is_grouped);
	rows->nodes = &rows->current.members;
	number_fold_groups(rows);

	if (rules->is_tally && rows->timeline != NULL)
		rows->tallies = new_array(Numeric, source->forest->count);
	else if (!rules->is_tally && accumulates(rules) && routing->balances == NULL)
		rows->sums_by = rules;
	for (int i = 0; i < lengthof(rows->sum_contexts); i++)
		rows->sum_contexts[i] =
			AllocSetContextCreate(rows->context, "hierroll sums", ALLOCSET_DEFAULT_SIZES);
	return rows;
}

/* A node's current ancestors get rows too, so that additive_value adds up along today's tree. */
static void
open_series(SeriesRows *rows)
{
	const NodeSet *places =
		fold_gather(rows->source.fold, rows->fold_groups + rows->group, rows->periods);

	if (rows->timeline == NULL)
		rows->nodes = places;
	else
	{
		slice_clear(&rows->current);
		for (Size i = 0; i < places->count; i++)
			if (rows->timeline->node_at[places->nodes[i]] != NO_NODE)
				slice_add(&rows->current, rows->timeline->node_at[places->nodes[i]]);
		slice_close(&rows->current);
	}
	rows->sums_end = BEFORE_ALL_PERIODS;
	if (rows->sums_by != NULL)
		reserve_array(rows->sums, rows->sum_capacity, rows->nodes->count);
}

/* A node also has rows for the sake of those now below it, so their tallies count for it too. */
static void
add_up_tallies(SeriesRows *rows)
{
	const NodeSet *nodes = rows->nodes;

	MemoryContextReset(rows->sum_contexts[0]);
	MemoryContextSwitchTo(rows->sum_contexts[0]);
	for (Size i = 0; i < nodes->count; i++)
	{
		RollupRow row;

		job_check_memory_often(i);
		fold_row(rows->source.fold, rows->timeline->anchors[nodes->nodes[i]].place, &row);
		rows->tallies[nodes->nodes[i]] = DatumGetNumeric(row.values[ALL_FACTS]);
	}
	for (Size i = nodes->count; i-- > 0;)
	{
		const int32 *parents;

		CHECK_FOR_INTERRUPTS();
		for (int nth = forest_parents(rows->source.forest, nodes->nodes[i], &parents); nth-- > 0;)
			rows->tallies[parents[nth]] = numeric_add_opt_error(
				rows->tallies[parents[nth]], rows->tallies[nodes->nodes[i]], NULL);
	}
}

static void
open_next_group(SeriesRows *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(rows->context);
	Period period = rows->source.range.first + ++rows->group % rows->periods;

	CHECK_FOR_INTERRUPTS();
	if (rows->group % rows->periods == 0)
		open_series(rows);
	fold_open_gathered(rows->source.fold, rows->fold_groups[rows->group]);
	rows->next_member = 0;
	if (rows->tallies != NULL)
		add_up_tallies(rows);
	if (rows->sums_by != NULL)
	{
		rows->has_sums = period <= rows->sums_end;
		rows->sums_end = last_period_covering(rows->sums_by, period);
		MemoryContextReset(rows->sum_contexts[rows->group % 2]);
	}
	MemoryContextSwitchTo(caller);
}

static void
add_earlier_periods(SeriesRows *rows, Numeric *sums, RollupRow *row)
{
	for (FactSet set = 0; set < FACT_SETS; set++)
	{
		Numeric value = (Numeric) DatumGetPointer(row->values[set]);

		if (row->nulls[set])
			continue;
		if (rows->has_sums)
			value = numeric_add_opt_error(sums[set], value, NULL);
		row->values[set] = NumericGetDatum(value);
		sums[set] = memcpy(MemoryContextAlloc(rows->sum_contexts[rows->group % 2], VARSIZE(value)),
						   value, VARSIZE(value));
	}
	if (rows->next_member % 256 == 0)
		job_check_memory(rows->context, 0);
}

static void
read_row(const SeriesRows *rows, int32 node, RollupRow *row)
{
	fold_row(rows->source.fold, rows->timeline ? rows->timeline->anchors[node].place : node, row);
	for (FactSet set = 0; rows->tallies != NULL && set < FACT_SETS; set++)
		row->values[set] = NumericGetDatum(numeric_copy(rows->tallies[node]));
	row->node = node;
	row->group = rows->group;
	if (rows->source.forest->flags[node].on_loop)
		row->nulls[CHILD_FACTS] = row->nulls[ALL_FACTS] = true;
}

static void
trim_weighted_values(const SeriesRows *rows, RollupRow *row)
{
	for (FactSet set = 0; rows->source.scale != ANY_SCALE && set < FACT_SETS; set++)
		if (!row->nulls[set] &&
			numeric_shown_scale(DatumGetNumeric(row->values[set])) != rows->source.scale)
			row->values[set] = NumericGetDatum(
				numeric_with_scale(DatumGetNumeric(row->values[set]), rows->source.scale));
}

bool
series_rows_next(SeriesRows *rows, RollupRow *row)
{
	while (rows->next_member == rows->nodes->count)
	{
		if (rows->group + 1 >= rows->source.series_count * rows->periods)
			return false;
		open_next_group(rows);
	}
	read_row(rows, rows->nodes->nodes[rows->next_member], row);
	if (rows->sums_by != NULL)
		add_earlier_periods(rows, rows->sums[rows->next_member], row);
	trim_weighted_values(rows, row);
	rows->next_member++;
	return true;
}

void
series_rows_of(const SeriesRows *rows, int32 node, RollupRow *row)
{
	Assert(!rows->source.is_grouped);
	read_row(rows, node, row);
	trim_weighted_values(rows, row);
}
