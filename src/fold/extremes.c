/* Places minima and maxima at their nodes, paints those of nested facts, and sweeps the rest up. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/aggregate.h"
#include "fold/extremes.h"
#include "fold/word_queue.h"

#define MIN_STRETCHES 4096

/*
 * A score is an amount in one word, such that the better amount has the higher score. Its digits,
 * negated for a minimum and then made positive by the bias, lie above its scale. Zero is no amount.
 */
#define SCALE_BITS 5
#define SCORE_BIAS (INT64CONST(1) << (63 - SCALE_BITS))
#define MAX_SCORE_PLACES 2 /* more would leave no room for whole numbers of a usual size */

typedef enum ExtremesTable
{
	CELLS_RISING,  /* the node's own, and a child value of all its ancestors */
	CELLS_KEPT,	   /* the node's own only */
	CELLS_PAINTED, /* a child value of this node only */
	CELLS_RISEN,   /* filled by the sweep: the best that rose from below */
	EXTREMES_TABLES
} ExtremesTable;

/* The spanning route from `bottom` up to just below `stop`. */
typedef struct Stretch
{
	Cell value;
	int32 group;
	int32 bottom;
	int32 stop;
} Stretch;

struct Extremes
{
	CellKind kind;
	const Forest *forest;
	CellTable *tables[EXTREMES_TABLES];

	/* Without groups, most values wait here by node for CELLS_RISING, and compare as words. */
	int64 *scores;
	WordQueue for_scores;
	int score_places;
	bool has_scores;

	Stretch *stretches;
	Size stretch_count;
	Size stretch_capacity;
	int32 *unpainted; /* leads from each node towards the nearest unpainted one at or above it */
	NodeSet painted;
	NodeSet parents;
	NodeSet enclosing;
};

#define ST_SORT sort_best_first
#define ST_ELEMENT_TYPE Stretch
#define ST_COMPARE_ARG_TYPE CellKind
#define ST_COMPARE(a, b, kind)                                                                     \
	((a)->group != (b)->group ? (a)->group - (b)->group                                            \
							  : cell_beats(*(kind), &(b)->value, &(a)->value) -                    \
									cell_beats(*(kind), &(a)->value, &(b)->value))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

Extremes *
extremes_create(CellKind kind, const Forest *forest, bool grouped, List **tables)
{
	Extremes *extremes = palloc0(sizeof(Extremes));

	extremes->kind = kind;
	extremes->forest = forest;
	for (int i = 0; i < EXTREMES_TABLES; i++)
		extremes->tables[i] = cell_table_create(kind, forest, grouped, tables);
	return extremes;
}

/* Returns the nearest unpainted node at or above this one, by union-find with path halving. */
static int32
first_unpainted(int32 *unpainted, int32 node)
{
	while (node != NO_NODE && unpainted[node] != node)
	{
		if (unpainted[node] != NO_NODE)
			unpainted[node] = unpainted[unpainted[node]];
		node = unpainted[node];
	}
	return node;
}

/* Stretches are painted with the best value first, so a group paints no node twice. */
static void
paint_stretches(Extremes *extremes)
{
	Stretch *end = extremes->stretches + extremes->stretch_count;
	int32 *unpainted = extremes->unpainted;

	if (extremes->stretch_count == 0)
		return;
	if (unpainted == NULL)
	{
		unpainted = extremes->unpainted = new_array(int32, extremes->forest->count);
		for (int32 node = 0; node < extremes->forest->count; node++)
			unpainted[node] = node;
	}

	sort_best_first(extremes->stretches, extremes->stretch_count, &extremes->kind);
	for (Stretch *stretch = extremes->stretches; stretch < end; stretch++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int32 node = stretch->bottom;
			 (node = first_unpainted(unpainted, node)) > stretch->stop;)
		{
			cell_table_update(extremes->tables[CELLS_PAINTED], stretch->group, node,
							  &stretch->value);
			unpainted[node] = extremes->forest->parent[node];
			nodeset_add(&extremes->painted, node);
		}
		cell_clear(extremes->kind, &stretch->value);

		if (stretch + 1 < end && stretch[1].group == stretch->group)
			continue;
		for (Size i = 0; i < extremes->painted.count; i++)
			unpainted[extremes->painted.nodes[i]] = extremes->painted.nodes[i];
		extremes->painted.count = 0;
	}
	extremes->stretch_count = 0;
}

static void
add_stretch(Extremes *extremes, int32 group, int32 bottom, int32 stop, const Cell *value)
{
	Stretch *stretch;

	reserve_array(extremes->stretches, extremes->stretch_capacity, extremes->stretch_count + 1);
	Assert(stop < bottom);
	stretch = &extremes->stretches[extremes->stretch_count++];
	*stretch = (Stretch){.group = group, .bottom = bottom, .stop = stop};
	cell_add(extremes->kind, &stretch->value, value);

	/* Painting may reach every node, so it waits until there are about as many stretches. */
	if (extremes->stretch_count >= Max(MIN_STRETCHES, extremes->forest->count / 8))
		paint_stretches(extremes);
}

/*
 * Goes over the routes that start just above the fact's nodes, and says whether any meets another
 * of its nodes. With a value, it also paints each route up to there.
 */
static bool
trace_routes(Extremes *extremes, Lineage *lineage, const Fact *fact, const int32 *starts,
			 int32 start_count, const Cell *value)
{
	NodeSet *enclosing = &extremes->enclosing;
	int32 next = 0;
	bool nested = false;

	enclosing->count = 0;
	for (int32 i = 0; i < start_count; i++)
	{
		int32 stop;

		while (next < fact->node_count && fact->nodes[next] <= starts[i])
			nodeset_add(enclosing, fact->nodes[next++]);
		while (enclosing->count > 0 &&
			   !lineage_contains(lineage, enclosing->nodes[enclosing->count - 1], starts[i]))
			enclosing->count--;

		stop = enclosing->count > 0 ? enclosing->nodes[enclosing->count - 1] : NO_NODE;
		nested |= stop != NO_NODE;
		if (value != NULL && stop != starts[i])
			add_stretch(extremes, fact->group, starts[i], stop, value);
	}
	return nested;
}

/* Returns false, and does nothing, unless one of the fact's nodes lies above another. */
static bool
paint_if_nested(Extremes *extremes, Lineage *lineage, const Fact *fact, const Cell *value)
{
	const int32 *starts;
	int32 start_count;

	if (fact->node_count == 2 && lineage->junction == NULL &&
		!lineage_contains(lineage, fact->nodes[0], fact->nodes[1]))
		return false;

	extremes->parents.count = 0;
	for (int32 i = 0; i < fact->node_count; i++)
	{
		const int32 *parents;
		int count = forest_parents(extremes->forest, fact->nodes[i], &parents);

		for (int nth = 0; nth < count; nth++)
			nodeset_add(&extremes->parents, parents[nth]);
	}
	nodeset_sort(&extremes->parents);
	start_count = lineage_cover(lineage, extremes->parents.nodes, extremes->parents.count, &starts);

	return trace_routes(extremes, lineage, fact, starts, start_count, NULL) &&
		   trace_routes(extremes, lineage, fact, starts, start_count, value);
}

/* The amount is NULL for a fact without a value. */
static pg_noinline void
add_to_cells(Extremes *extremes, Lineage *lineage, const Fact *fact, const Amount *amount)
{
	Cell value = amount ? cell_from_amount(amount) : (Cell){0};
	bool nested =
		fact->node_count > 1 && amount != NULL && paint_if_nested(extremes, lineage, fact, &value);

	for (int32 i = 0; i < fact->node_count; i++)
		cell_table_update(extremes->tables[nested ? CELLS_KEPT : CELLS_RISING], fact->group,
						  fact->nodes[i], &value);
	if (amount != NULL && amount->wide == NULL)
		cell_clear(extremes->kind, &value);
}

static inline Amount
scored_amount(CellKind kind, uint64 score, int places)
{
	int64 digits = (int64) (score >> SCALE_BITS) - SCORE_BIAS;

	return (Amount){kind == CELL_MIN ? -digits : digits, NULL, places,
					score & ((1 << SCALE_BITS) - 1)};
}

static pg_noinline void
flush_queue(Extremes *extremes)
{
	WordQueue *queue = &extremes->for_scores;

	for (int i = 0; i < queue->count; i++)
	{
		int64 *best = word_queue_target(queue, i, extremes->scores);

		*best = Max((uint64) *best, (uint64) queue->words[i]);
	}
	queue->count = 0;
}

static void
drain_scores(Extremes *extremes)
{
	Cell *cells;

	if (!extremes->has_scores)
		return;
	flush_queue(extremes);
	cells = cell_table_cells(extremes->tables[CELLS_RISING]);
	for (int32 node = 0; node < extremes->forest->count; node++)
	{
		Amount amount =
			scored_amount(extremes->kind, extremes->scores[node], extremes->score_places);
		Cell value = {.number = {{amount.digits}, amount.places, amount.scale, CELL_SMALL}};

		CHECK_FOR_INTERRUPTS();
		if (extremes->scores[node] != 0)
			cell_add(extremes->kind, &cells[node], &value);
		extremes->scores[node] = 0;
	}
	extremes->has_scores = false;
}

static void
need_scores(Extremes *extremes)
{
	if (extremes->scores == NULL)
		extremes->scores = new_zeroed_array(int64, extremes->forest->count);
}

static pg_attribute_always_inline void
add_by_score(Extremes *extremes, Lineage *lineage, const Fact *fact, const Amount *amount)
{
	int128 digits;

	if (unlikely(amount->places > extremes->score_places) && amount->places <= MAX_SCORE_PLACES)
	{
		drain_scores(extremes);
		extremes->score_places = amount->places;
	}
	if (likely(fact->node_count == 1 && amount_digits_at(amount, extremes->score_places, &digits) &&
			   magnitude_of(digits) < SCORE_BIAS && amount->scale >> SCALE_BITS == 0))
	{
		uint64 score = SCORE_BIAS + (int64) (extremes->kind == CELL_MIN ? -digits : digits);

		if (word_queue_add(&extremes->for_scores, fact->nodes[0],
						   score << SCALE_BITS | amount->scale))
			flush_queue(extremes);
		extremes->has_scores = true;
	}
	else
		add_to_cells(extremes, lineage, fact, amount);
}

static pg_attribute_always_inline void
add_facts(Extremes *extremes, Lineage *lineage, const Fact *facts, int count, bool takes_scales)
{
	bool grouped = extremes->tables[CELLS_RISING]->grouped;

	if (!grouped)
		need_scores(extremes);
	for (const Fact *fact = facts; fact < facts + count; fact++)
	{
		Amount scale = {fact->amount.scale};
		const Amount *amount = takes_scales ? &scale : &fact->amount;

		if (takes_scales && fact->amount.scale == 0)
			continue;
		if (grouped)
			add_to_cells(extremes, lineage, fact, fact->count > 0 ? amount : NULL);
		else if (fact->count > 0)
			add_by_score(extremes, lineage, fact, amount);
	}
}

void
extremes_add_amounts(Extremes *extremes, Lineage *lineage, const Fact *facts, int count)
{
	add_facts(extremes, lineage, facts, count, false);
}

void
extremes_add_scales(Extremes *extremes, Lineage *lineage, const Fact *facts, int count)
{
	add_facts(extremes, lineage, facts, count, true);
}

void
extremes_flush(Extremes *extremes)
{
	paint_stretches(extremes);
	drain_scores(extremes);
	if (extremes->scores != NULL)
		pfree(extremes->scores);
	extremes->scores = NULL;
}

static inline const Cell *
better(CellKind kind, const Cell *a, const Cell *b)
{
	return cell_is_empty(kind, b) || (!cell_is_empty(kind, a) && cell_beats(kind, a, b)) ? a : b;
}

void
extremes_sweep(Extremes *extremes, const Slice *slice)
{
	Cell *risen = cell_table_cells(extremes->tables[CELLS_RISEN]);

	Assert(extremes->stretch_count == 0);
	for (Size i = slice->members.count; i-- > 0;)
	{
		int32 node = slice->members.nodes[i];
		const Cell *best = better(extremes->kind, &risen[node],
								  cell_table_cell(extremes->tables[CELLS_RISING], node));
		const int32 *parents;
		int count = forest_parents(extremes->forest, node, &parents);

		CHECK_FOR_INTERRUPTS();
		for (int nth = 0; nth < count; nth++)
			cell_add(extremes->kind, &risen[parents[nth]], best);
	}
}

void
extremes_values(const Extremes *extremes, int32 node, const Cell **values)
{
	CellTable *const *tables = extremes->tables;

	values[OWN_FACTS] = better(extremes->kind, cell_table_cell(tables[CELLS_RISING], node),
							   cell_table_cell(tables[CELLS_KEPT], node));
	values[CHILD_FACTS] = better(extremes->kind, cell_table_cell(tables[CELLS_RISEN], node),
								 cell_table_cell(tables[CELLS_PAINTED], node));
	values[ALL_FACTS] = better(extremes->kind, values[OWN_FACTS], values[CHILD_FACTS]);
}

void
extremes_send(Extremes *extremes, Spool *spool)
{
	paint_stretches(extremes);
	flush_queue(extremes);
	spool_write(spool, &extremes->score_places, sizeof(extremes->score_places));
	spool_write_array(spool, extremes->scores, extremes->has_scores ? extremes->forest->count : 0,
					  sizeof(uint64));
	for (int i = 0; i < EXTREMES_TABLES; i++)
		cell_table_send(extremes->tables[i], spool);
}

static void
receive_update(const CellUpdate *update, void *table)
{
	cell_table_update(table, update->group, update->node, &update->value);
}

static void
receive_scores(Extremes *extremes, Spool *spool)
{
	uint64 *scores;
	Size count;
	int places;

	spool_read(spool, &places, sizeof(places));
	scores = spool_read_array(spool, &count, sizeof(uint64));
	if (scores == NULL)
		return;
	need_scores(extremes);
	for (int32 node = 0; node < count; node++)
	{
		Amount amount = scored_amount(extremes->kind, scores[node], places);

		CHECK_FOR_INTERRUPTS();
		if (scores[node] != 0)
			add_by_score(extremes, NULL, &(Fact){.nodes = &(int32){node}, .node_count = 1},
						 &amount);
	}
	pfree(scores);
}

void
extremes_receive(Extremes *extremes, Spool *spool, const int32 *groups)
{
	receive_scores(extremes, spool);
	for (int i = 0; i < EXTREMES_TABLES; i++)
		cell_table_receive(extremes->kind, spool, groups, receive_update, extremes->tables[i]);
}
