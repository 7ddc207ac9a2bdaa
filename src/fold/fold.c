#include "postgres.h"

#include "miscadmin.h"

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
	int scale;		  /* the largest so far */
	Lineage *lineage; /* made when first needed */
	RecentSets *recent;
	List *books;

	/* The aggregate's parts; the others are NULL. */
	Sums *sums;
	Sums *counts;
	Extremes *extremes;
	Extremes *scales; /* an average's digits depend on the largest scale among its own inputs */
	Sorter *distinct_values;
	Book *own_and_child;
	const Datum *weights;
	Book *weighted_children;

	Slice slice;
	int32 group_count;
	int32 group;
	Size next_member;
};

Fold *
fold_create(const Forest *forest, Aggregate aggregate, bool grouped, int scale,
			const KeyLayout *values)
{
	Fold *fold = palloc0(sizeof(Fold));

	*fold = (Fold){CurrentMemoryContext, forest, aggregate, grouped, Max(scale, 0)};
	if (aggregate == AGGREGATE_SUM || aggregate == AGGREGATE_AVG)
		fold->sums = sums_create(forest, grouped, &fold->books);
	if (aggregate == AGGREGATE_MIN || aggregate == AGGREGATE_MAX)
		fold->extremes = extremes_create(aggregate == AGGREGATE_MIN ? CELL_MIN : CELL_MAX, forest,
										 grouped, &fold->books);
	else if (aggregate != AGGREGATE_SUM)
		fold->counts = sums_create(forest, grouped, &fold->books);
	if (aggregate == AGGREGATE_AVG && scale == ANY_SCALE)
		fold->scales = extremes_create(CELL_MAX, forest, grouped, &fold->books);
	if (aggregate == AGGREGATE_COUNT_DISTINCT)
	{
		fold->distinct_values = sorter_create(values, true);
		fold->own_and_child = book_create(CELL_INTEGER_SUM, forest, grouped, &fold->books);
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
static inline void
place_fact(const Fact *fact, void *argument)
{
	Fold *fold = argument;

	fold->scale = Max(fold->scale, fact->amount.scale);
	if (fold->sums != NULL)
		sums_add(fold->sums, fold->lineage, fact, &fact->amount);
	if (fold->counts != NULL)
		sums_add(fold->counts, fold->lineage, fact, &(Amount){fact->count});
	if (fold->extremes != NULL)
		extremes_add(fold->extremes, fold->lineage, fact, fact->count > 0 ? &fact->amount : NULL);
	if (fold->scales != NULL && fact->amount.scale > 0)
		extremes_add(fold->scales, fold->lineage, fact, &(Amount){fact->amount.scale});
}

void
fold_add(Fold *fold, const Fact *facts, int count)
{
	for (const Fact *fact = facts; fact < facts + count; fact++)
		for (int32 i = 0; fact->node_count > 1 && i < fact->node_count; i++)
			lineage_prefetch(need_lineage(fold), fact->nodes[i]);

	for (const Fact *fact = facts; fact < facts + count; fact++)
	{
		if (fact->node_count > 1 && !lineage_is_plain(fold->lineage, fact->nodes, fact->node_count))
		{
			if (fold->recent == NULL)
				fold->recent = recent_create(fold->aggregate, place_fact, fold);
			recent_add(fold->recent, fact);
		}
		else if (fact->node_count > 0)
			place_fact(fact, fold);
	}
}

void
fold_add_distinct(Fold *fold, const Fact *fact, Key value)
{
	if (fact->count == 0)
		fold_add(fold, fact, 1);
	else if (fact->node_count > 0)
		sorter_add(fold->distinct_values, &(KeyedRow){.key = value,
													  .nodes = fact->nodes,
													  .node_count = fact->node_count,
													  .group = fact->group});
}

void
fold_send(Fold *fold, Spool *spool)
{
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

	if (fold->recent != NULL)
		recent_flush(fold->recent);
	if (fold->distinct_values != NULL)
		count_distinct_values(fold->distinct_values, need_lineage(fold), fold->counts,
							  fold->own_and_child);
	if (fold->extremes != NULL)
		extremes_flush(fold->extremes);
	if (fold->scales != NULL)
		extremes_flush(fold->scales);
	foreach (cell, fold->books)
		book_end_postings(lfirst(cell), group_count);

	fold->weights = weights;
	if (weights != NULL)
		fold->weighted_children =
			book_create(CELL_NUMERIC_SUM, fold->forest, fold->grouped, &fold->books);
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
open_next_group(Fold *fold)
{
	MemoryContext caller = MemoryContextSwitchTo(fold->context);
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, fold->books)
		book_close_group(lfirst(cell), &fold->slice);
	slice_clear(&fold->slice);

	fold->group++;
	foreach (cell, fold->books)
		book_open_group(lfirst(cell), fold->group, &fold->slice);
	slice_close(&fold->slice);
	sweep(fold);
	fold->next_member = 0;
	MemoryContextSwitchTo(caller);
}

bool
fold_next(Fold *fold, RollupRow *row)
{
	while (fold->next_member == fold->slice.members.count)
	{
		if (fold->group + 1 >= fold->group_count)
			return false;
		open_next_group(fold);
	}
	fold_row(fold, fold->slice.members.nodes[fold->next_member++], row);
	return true;
}

static void
average_values(const Fold *fold, int32 node, Numeric *values)
{
	int128 counts[FACT_SETS];
	const Cell *scales[FACT_SETS];

	sums_values(fold->sums, node, fold->scale, values);
	sums_integers(fold->counts, node, counts);
	if (fold->scales != NULL)
		extremes_values(fold->scales, node, scales);

	for (FactSet set = 0; set < FACT_SETS; set++)
	{
		if (fold->scales != NULL && scales[set]->number.value.digits < fold->scale)
			values[set] = numeric_with_scale(values[set], scales[set]->number.value.digits);
		values[set] =
			counts[set] == 0
				? NULL
				: numeric_div_opt_error(values[set], numeric_from_digits(counts[set], 0, 0), NULL);
	}
}

static void
count_values(const Fold *fold, int32 node, Numeric *values)
{
	int128 counts[FACT_SETS];

	sums_integers(fold->counts, node, counts);
	if (fold->own_and_child != NULL)
		counts[CHILD_FACTS] += book_cell(fold->own_and_child, node)->integer;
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
