/* Adds a fact at its nodes, subtracts it where they meet, and sweeps the sums upward. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/subtree_totals.h"

/* A set with a larger cover is spread faster in a batch. */
#define MAX_SINGLE_COVER 32

void
totals_init(Totals *totals, CellKind kind, const Forest *forest, bool grouped, List **tables)
{
	for (int i = 0; i < TOTALS_TABLES; i++)
		totals->tables[i] = cell_table_create(kind, forest, grouped, tables);
	totals->at_junction = NULL;
	totals->batch = NULL;
}

static void
add_to_batch(Totals *totals, Lineage *lineage, const int32 *nodes, int32 count, const Cell *value)
{
	if (totals->batch == NULL)
		totals->batch = cover_batch_create(lineage, totals->tables[CELLS_TOTAL]);
	cover_batch_add(totals->batch, nodes, count, value->integer);
}

void
totals_flush(Totals *totals)
{
	if (totals->batch != NULL)
		cover_batch_flush(totals->batch);
}

/* Adds a fact that has several nodes. If they are their own cover, one update serves both uses. */
static void
add_shared(Totals *totals, Lineage *lineage, const Fact *fact, const Cell *value)
{
	CellTable *total = totals->tables[CELLS_TOTAL];
	const int32 *cover;
	Size limit = total->kind == CELL_INTEGER_SUM && !total->grouped ? MAX_SINGLE_COVER : SIZE_MAX;
	int32 count = lineage_cover_within(lineage, fact->nodes, fact->node_count, limit, &cover);
	bool plain = count > 0 && cover == fact->nodes;
	Cell negated = cell_negated(total->kind, value);

	for (int32 i = 0; i < fact->node_count; i++)
		cell_table_update(totals->tables[plain ? CELLS_LINKED : CELLS_OWN], fact->group,
						  fact->nodes[i], value);
	if (count == 0)
		add_to_batch(totals, lineage, fact->nodes, fact->node_count, value);
	for (int32 i = 0; i < count; i++)
	{
		int32 meeting = i > 0 ? lineage_meet(lineage, cover[i - 1], cover[i]) : NO_NODE;

		if (!plain)
			cell_table_update(total, fact->group, cover[i], value);
		if (meeting != NO_NODE)
			cell_table_update(total, fact->group, meeting, &negated);
	}
	cell_clear(total->kind, &negated);
}

void
totals_add(Totals *totals, Lineage *lineage, const Fact *fact, const Cell *value)
{
	if (fact->node_count == 1)
		cell_table_update(totals->tables[CELLS_LINKED], fact->group, fact->nodes[0], value);
	else
		add_shared(totals, lineage, fact, value);
}

/* Sends a value that is on the junction's spanning route up all its other routes too. */
static void
spread_from_junction(Totals *totals, Lineage *lineage, int32 junction, const Cell *value)
{
	CellTable *total = totals->tables[CELLS_TOTAL];
	Size limit = total->kind == CELL_INTEGER_SUM ? MAX_SINGLE_COVER : SIZE_MAX;
	const int32 *cover;
	int32 count = lineage_cover_within(lineage, &junction, 1, limit, &cover);
	Cell negated;

	if (count == 0)
	{
		/* The batch adds it on the spanning route too. */
		total->by_node[junction].integer -= value->integer;
		add_to_batch(totals, lineage, &junction, 1, value);
		return;
	}
	negated = cell_negated(total->kind, value);

	for (int32 i = 0; i < count; i++)
	{
		int32 meeting = i > 0 ? lineage_meet(lineage, cover[i - 1], cover[i]) : NO_NODE;

		if (cover[i] != junction)
			cell_add(total->kind, &total->by_node[cover[i]], value);
		if (meeting != NO_NODE)
			cell_add(total->kind, &total->by_node[meeting], &negated);
	}
	cell_clear(total->kind, &negated);
}

/* All nodes under one junction have its other ancestors, so they are spread together. */
static void
spread_from_junctions(Totals *totals, Lineage *lineage, const Slice *slice)
{
	CellTable *total = totals->tables[CELLS_TOTAL];

	if (totals->at_junction == NULL)
		totals->at_junction = new_zeroed_array(Cell, total->node_count);
	for (Size i = slice->members.count; i-- > 0;)
	{
		int32 node = slice->members.nodes[i];
		int32 junction = lineage->junction[node];

		CHECK_FOR_INTERRUPTS();
		if (junction == NO_NODE)
			continue;
		cell_add(total->kind, &totals->at_junction[junction],
				 cell_table_cell(totals->tables[CELLS_LINKED], node));
		if (node == junction && !cell_is_empty(total->kind, &totals->at_junction[node]))
		{
			spread_from_junction(totals, lineage, node, &totals->at_junction[node]);
			cell_clear(total->kind, &totals->at_junction[node]);
		}
	}
	totals_flush(totals);
}

static bool
totals_are_empty(const Totals *totals)
{
	for (TotalsTable table = 0; table < TOTALS_TABLES; table++)
		if (totals->tables[table]->by_node != NULL)
			return false;
	return true;
}

void
totals_sweep(Totals *totals, Lineage *lineage, const Slice *slice)
{
	CellKind kind = totals->tables[CELLS_TOTAL]->kind;
	const int32 *parent = slice->forest->parent;
	Cell *total;

	Assert(totals->tables[CELLS_TOTAL]->updates_ended);
	Assert(lineage != NULL || slice->forest->parents == NULL);
	if (totals_are_empty(totals))
		return;
	total = cell_table_cells(totals->tables[CELLS_TOTAL]);
	if (slice->forest->parents != NULL)
		spread_from_junctions(totals, lineage, slice);

	for (Size i = slice->members.count; i-- > 0;)
	{
		int32 node = slice->members.nodes[i];

		CHECK_FOR_INTERRUPTS();
		cell_add(kind, &total[node], cell_table_cell(totals->tables[CELLS_LINKED], node));
		if (parent[node] != NO_NODE)
			cell_add(kind, &total[parent[node]], &total[node]);
	}
}
