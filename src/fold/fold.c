/* Puts each aggregate together from sums and extremes. README.md has the method. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/amount_math.h"
#include "fold/average.h"
#include "fold/distinct.h"
#include "fold/extremes.h"
#include "fold/fold.h"
#include "fold/recent.h"
#include "fold/weights.h"

struct Fold
{
	MemoryContext context;
	const Forest *forest;
	Aggregate aggregate;
	bool grouped;
	bool finished;
	int scale;		  /* the largest so far */
	Lineage *lineage; /* made when first needed */
	RecentSets *recent;
	List *tables; /* the CellTables of all the parts */

	/* The aggregate is made of some of these parts. The others are NULL. */
	Sums *sums;
	Sums *counts;
	Extremes *extremes;
	Extremes *scales; /* an average's digits depend on the largest scale among its own inputs */
	Sorter *distinct_values;
	CellTable *own_and_child;
	const Datum *weights;
	CellTable *weighted_children;

	Slice slice;
	int32 group_count;
	int32 group;
	Size next_member;
};

Fold *
fold_create(const Forest *forest, Aggregate aggregate, bool grouped, int scale,
			const KeyLayout *values)
{
	const AggregateInfo *info = aggregate_info(aggregate);
	Fold *fold = palloc0(sizeof(Fold));

	Assert(values != NULL || !info->is_distinct);
	*fold = (Fold){CurrentMemoryContext, forest, aggregate, grouped, .scale = Max(scale, 0)};
	if (info->partial == AGGREGATE_SUM)
		fold->sums = sums_create(forest, grouped, &fold->tables);
	if (aggregate == AGGREGATE_MIN || aggregate == AGGREGATE_MAX)
		fold->extremes = extremes_create(aggregate == AGGREGATE_MIN ? CELL_MIN : CELL_MAX, forest,
										 grouped, &fold->tables);
	else if (aggregate != AGGREGATE_SUM)
		fold->counts = sums_create(forest, grouped, &fold->tables);
	if (aggregate == AGGREGATE_AVG && scale == ANY_SCALE)
		fold->scales = extremes_create(CELL_MAX, forest, grouped, &fold->tables);
	if (info->is_distinct)
	{
		fold->distinct_values = sorter_create(values, true);
		fold->own_and_child = cell_table_create(CELL_INTEGER_SUM, forest, grouped, &fold->tables);
	}
	return fold;
}

static inline Lineage *
need_lineage(Fold *fold)
{
	if (fold->lineage == NULL)
		fold->lineage = lineage_create(fold->forest);
	return fold->lineage;
}

/* A fact without a value is still placed, since it gives its group a row. */
static void
place_facts(Fold *fold, const Fact *facts, int count)
{
	const Fact *end = facts + count;
	Lineage *lineage = fold->lineage;
	int scale = fold->scale;

	for (const Fact *fact = facts; fact < end; fact++)
		scale = Max(scale, fact->amount.scale);
	fold->scale = scale;

	if (fold->sums != NULL)
		sums_add_amounts(fold->sums, lineage, facts, count);
	if (fold->counts != NULL)
		sums_add_counts(fold->counts, lineage, facts, count);
	if (fold->extremes != NULL)
		extremes_add_amounts(fold->extremes, lineage, facts, count);
	if (fold->scales != NULL)
		extremes_add_scales(fold->scales, lineage, facts, count);
}

static void
place_recent_fact(const Fact *fact, void *fold)
{
	place_facts(fold, fact, 1);
}

/* Gives a fact that would need a walk over junctions to the cache, and says whether it did. */
static bool
hold_back(Fold *fold, const Fact *fact)
{
	if (fact->node_count == 1 || lineage_is_plain(fold->lineage, fact->nodes, fact->node_count))
		return false;
	if (fold->recent == NULL)
		fold->recent = recent_create(fold->aggregate, place_recent_fact, fold);
	recent_add(fold->recent, fact);
	return true;
}

/* Starts the reads for lineage_meet. It does not branch on node counts, which vary at random. */
static void
prefetch_meetings(const Lineage *lineage, const Fact *facts, int count)
{
	static const int32 none[2] = {0};

	for (const Fact *fact = facts; fact < facts + count; fact++)
	{
		const int32 *nodes = fact->node_count > 1 ? fact->nodes : none;

		lineage_prefetch(lineage, nodes[0]);
		lineage_prefetch(lineage, nodes[1]);
	}
}

void
fold_add(Fold *fold, const Fact *facts, int count)
{
	const Fact *end = facts + count;
	const Fact *first = facts;
	int32 fewest_nodes = 1;
	int32 most_nodes = 1;

	Assert(!fold->finished && CurrentMemoryContext == fold->context);
	for (const Fact *fact = facts; fact < end; fact++)
	{
		Assert(nodes_are_sorted(fact->nodes, fact->node_count));
		fewest_nodes = Min(fewest_nodes, fact->node_count);
		most_nodes = Max(most_nodes, fact->node_count);
	}
	if (most_nodes > 1)
		prefetch_meetings(need_lineage(fold), facts, count);

	if (fewest_nodes > 0 && fold->forest->parents == NULL)
	{
		place_facts(fold, facts, count);
		return;
	}

	/* The facts are placed in runs, between those that have no node or that the cache takes. */
	for (const Fact *fact = facts; fact < end; fact++)
	{
		if (fact->node_count > 0 && !hold_back(fold, fact))
			continue;
		place_facts(fold, first, fact - first);
		first = fact + 1;
	}
	place_facts(fold, first, end - first);
}

void
fold_add_distinct(Fold *fold, const Fact *fact, Key value)
{
	Assert(!fold->finished && CurrentMemoryContext == fold->context);
	Assert(fold->distinct_values != NULL && nodes_are_sorted(fact->nodes, fact->node_count));
	if (fact->count == 0)
		fold_add(fold, fact, 1);
	else if (fact->node_count > 0)
		sorter_add(fold->distinct_values, &(KeyedRow){.key = value,
													  .nodes = fact->nodes,
													  .node_count = fact->node_count,
													  .group = fact->group});
}

static CellTable *
need_weighted_children(Fold *fold)
{
	if (fold->weighted_children == NULL)
		fold->weighted_children =
			cell_table_create(CELL_NUMERIC_SUM, fold->forest, fold->grouped, &fold->tables);
	return fold->weighted_children;
}

static pg_noinline void
take_back_weighted(Fold *fold, const Fact *fact, int32 node)
{
	Amount opposite = amount_negated(&fact->amount);
	Cell cell = cell_borrowing(amount_to_numeric(&opposite));

	cell_table_update(need_weighted_children(fold), fact->group, node, &cell);
	cell_clear(CELL_NUMERIC_SUM, &cell);
}

void
fold_take_back(Fold *fold, const Fact *fact, int32 node, bool is_weighted)
{
	Assert(!fold->finished && CurrentMemoryContext == fold->context);
	Assert(fold->aggregate == AGGREGATE_SUM || fold->aggregate == AGGREGATE_COUNT);
	if (is_weighted)
		take_back_weighted(fold, fact, node);
	else if (fold->sums != NULL)
		sums_take_back(fold->sums, fact->group, node, &fact->amount);
	else
		sums_take_back(fold->counts, fact->group, node, &(Amount){fact->count});
}

Sorter *
fold_sorter(const Fold *fold)
{
	return fold->distinct_values;
}

void
fold_send(Fold *fold, Spool *spool)
{
	Assert(!fold->finished);
	if (fold->recent != NULL)
		recent_flush(fold->recent);
	spool_write(spool, &fold->scale, sizeof(fold->scale));
	if (fold->sums != NULL)
		sums_send(fold->sums, spool);
	if (fold->counts != NULL)
		sums_send(fold->counts, spool);
	if (fold->extremes != NULL)
		extremes_send(fold->extremes, spool);
	if (fold->scales != NULL)
		extremes_send(fold->scales, spool);
}

void
fold_receive(Fold *fold, Spool *spool, const int32 *groups)
{
	int scale;

	Assert(!fold->finished && CurrentMemoryContext == fold->context);
	Assert(fold->grouped == (groups != NULL));
	spool_read(spool, &scale, sizeof(scale));
	fold->scale = Max(fold->scale, scale);
	if (fold->sums != NULL)
		sums_receive(fold->sums, spool, groups);
	if (fold->counts != NULL)
		sums_receive(fold->counts, spool, groups);
	if (fold->extremes != NULL)
		extremes_receive(fold->extremes, spool, groups);
	if (fold->scales != NULL)
		extremes_receive(fold->scales, spool, groups);
}

static void
sweep(Fold *fold)
{
	Lineage *lineage =
		fold->forest->parents != NULL && fold->weights == NULL ? need_lineage(fold) : NULL;

	if (fold->weights != NULL)
		weights_sweep(fold->sums, fold->scale, fold->weights, &fold->slice,
					  fold->weighted_children);
	else if (fold->sums != NULL)
		sums_sweep(fold->sums, lineage, &fold->slice);
	if (fold->counts != NULL)
		sums_sweep(fold->counts, lineage, &fold->slice);
	if (fold->extremes != NULL)
		extremes_sweep(fold->extremes, &fold->slice);
	if (fold->scales != NULL)
		extremes_sweep(fold->scales, &fold->slice);
}

void
fold_finish(Fold *fold, int32 group_count, const Datum *weights)
{
	ListCell *cell;

	Assert(!fold->finished && CurrentMemoryContext == fold->context);
	Assert(weights == NULL || fold->aggregate == AGGREGATE_SUM);
	if (fold->recent != NULL)
		recent_flush(fold->recent);
	if (fold->distinct_values != NULL)
		count_distinct_values(fold->distinct_values, need_lineage(fold), fold->counts,
							  fold->own_and_child);
	if (fold->sums != NULL)
		sums_flush(fold->sums);
	if (fold->counts != NULL)
		sums_flush(fold->counts);
	if (fold->extremes != NULL)
		extremes_flush(fold->extremes);
	if (fold->scales != NULL)
		extremes_flush(fold->scales);
	if (weights != NULL)
		need_weighted_children(fold);
	foreach (cell, fold->tables)
		cell_table_end_updates(lfirst(cell));

	fold->finished = true;
	fold->weights = weights;
	slice_init(&fold->slice, fold->forest, fold->grouped);
	fold->group_count = fold->grouped ? group_count : 1;
	fold->group = fold->grouped ? -1 : 0;
	if (!fold->grouped)
		sweep(fold);
}

int
fold_scale(const Fold *fold)
{
	return fold->scale;
}

static void
close_group(Fold *fold)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, fold->tables)
		cell_table_close_group(lfirst(cell), &fold->slice);
}

static void
open_cells(Fold *fold, int32 group)
{
	ListCell *cell;

	fold->group = group;
	foreach (cell, fold->tables)
		cell_table_open_group(lfirst(cell), group, &fold->slice);
}

static void
open_next_group(Fold *fold)
{
	MemoryContext caller = MemoryContextSwitchTo(fold->context);

	close_group(fold);
	slice_clear(&fold->slice);
	open_cells(fold, fold->group + 1);
	slice_close(&fold->slice);
	sweep(fold);
	fold->next_member = 0;
	MemoryContextSwitchTo(caller);
}

const NodeSet *
fold_gather(Fold *fold, const int32 *groups, int32 count)
{
	MemoryContext caller = MemoryContextSwitchTo(fold->context);
	ListCell *cell;

	Assert(fold->finished && fold->grouped);
	close_group(fold);
	slice_clear(&fold->slice);
	foreach (cell, fold->tables)
		for (int32 i = 0; i < count; i++)
			if (groups[i] != NO_GROUP)
				cell_table_list_group(lfirst(cell), groups[i], &fold->slice);
	slice_close(&fold->slice);
	MemoryContextSwitchTo(caller);
	return &fold->slice.members;
}

void
fold_open_gathered(Fold *fold, int32 group)
{
	MemoryContext caller = MemoryContextSwitchTo(fold->context);

	close_group(fold);
	if (group != NO_GROUP)
	{
		open_cells(fold, group);
		sweep(fold);
	}
	MemoryContextSwitchTo(caller);
}

bool
fold_next(Fold *fold, RollupRow *row)
{
	Assert(fold->finished);
	while (fold->next_member == fold->slice.members.count)
	{
		if (fold->group + 1 >= fold->group_count)
			return false;
		open_next_group(fold);
	}
	fold_row(fold, fold->slice.members.nodes[fold->next_member++], row);
	return true;
}

static Numeric
average_as_numerics(const Fold *fold, int32 node, FactSet set, int scale, int128 count)
{
	Numeric sums[FACT_SETS];

	sums_values(fold->sums, node, fold->scale, sums);
	return numeric_div_opt_error(scale < fold->scale ? numeric_with_scale(sums[set], scale)
													 : sums[set],
								 numeric_from_digits(count, 0, 0), NULL);
}

static void
average_values(const Fold *fold, int32 node, Numeric *values)
{
	int128 digits[FACT_SETS];
	int128 counts[FACT_SETS];
	const Cell *scales[FACT_SETS];

	sums_integers(fold->sums, node, digits);
	sums_integers(fold->counts, node, counts);
	if (fold->scales != NULL)
		extremes_values(fold->scales, node, scales);

	for (FactSet set = 0; set < FACT_SETS; set++)
	{
		int scale = fold->scales ? Min(scales[set]->number.value.digits, fold->scale) : fold->scale;

		values[set] = NULL;
		if (set == ALL_FACTS && counts[CHILD_FACTS] == 0)
			values[set] = values[OWN_FACTS];
		else if (counts[set] > 0 && fold->sums->digits_only)
			values[set] = average_of_digits(&(Amount){digits[set], NULL, fold->sums->places, scale},
											counts[set]);
		if (counts[set] > 0 && values[set] == NULL)
			values[set] = average_as_numerics(fold, node, set, scale, counts[set]);
	}
}

static void
count_values(const Fold *fold, int32 node, Numeric *values)
{
	int128 counts[FACT_SETS];

	sums_integers(fold->counts, node, counts);
	if (fold->own_and_child != NULL)
		counts[CHILD_FACTS] += cell_table_cell(fold->own_and_child, node)->integer;
	for (FactSet set = 0; set < FACT_SETS; set++)
		values[set] = numeric_from_digits(counts[set], 0, 0);
}

static void
extreme_values(const Fold *fold, int32 node, Numeric *values)
{
	const Cell *cells[FACT_SETS];

	extremes_values(fold->extremes, node, cells);
	for (FactSet set = 0; set < FACT_SETS; set++)
		values[set] = cells[set]->number.form == CELL_WIDE
						  ? numeric_copy(cells[set]->number.value.wide)
						  : cell_to_numeric(cells[set]);
}

void
fold_row(const Fold *fold, int32 node, RollupRow *row)
{
	Numeric values[FACT_SETS];

	Assert(fold->finished && node >= 0 && node < fold->forest->count);
	if (fold->weights != NULL)
		weights_values(fold->sums, fold->scale, fold->weighted_children, node, values);
	else if (fold->aggregate == AGGREGATE_SUM)
		sums_values(fold->sums, node, fold->scale, values);
	else if (fold->aggregate == AGGREGATE_AVG)
		average_values(fold, node, values);
	else if (fold->extremes != NULL)
		extreme_values(fold, node, values);
	else
		count_values(fold, node, values);

	if (fold->forest->flags[node].on_loop)
		values[CHILD_FACTS] = values[ALL_FACTS] = NULL;
	row->node = node;
	row->group = fold->group;
	for (FactSet set = 0; set < FACT_SETS; set++)
	{
		row->values[set] = NumericGetDatum(values[set]);
		row->nulls[set] = values[set] == NULL;
	}
}
