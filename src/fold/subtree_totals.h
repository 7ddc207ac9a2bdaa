/*
 * Subtree sums that hold each fact once.
 *
 * A value added at a node reaches every node above it in the final sweep. A fact with several
 * nodes is added at each and subtracted again where each two neighbours' routes meet, so exactly
 * one copy is left in any subtree that holds one of them. With several parents the same is done
 * with the nodes' cover (see lineage.h).
 */
#ifndef HIERROLL_FOLD_SUBTREE_TOTALS_H
#define HIERROLL_FOLD_SUBTREE_TOTALS_H

#include "fold/cell_table.h"
#include "fold/cover_batch.h"
#include "fold/fact.h"
#include "forest/lineage.h"

typedef enum TotalsTable
{
	CELLS_LINKED, /* counts for the node's own value, and for the total of all its ancestors */
	CELLS_OWN,	  /* counts for its own value only */
	CELLS_TOTAL, /* counts for the totals on its spanning route only; after the sweep, the totals */
	TOTALS_TABLES
} TotalsTable;

typedef struct Totals
{
	CellTable *tables[TOTALS_TABLES];

	/* These are made when they are first needed. */
	Cell *at_junction;
	CoverBatch *batch;
} Totals;

extern void totals_init(Totals *totals, CellKind kind, const Forest *forest, bool grouped,
						List **tables);

/* A fact with one node needs no lineage. */
extern void totals_add(Totals *totals, Lineage *lineage, const Fact *fact, const Cell *value);

/* Brings the facts that wait in a batch into the tables. The sweep does that by itself. */
extern void totals_flush(Totals *totals);

/* Totals the open group. A tree needs no lineage. */
extern void totals_sweep(Totals *totals, Lineage *lineage, const Slice *slice);

/* totals_add for an integer, with the two commonest cases inline. */
static inline void
totals_add_integer(Totals *totals, Lineage *lineage, const Fact *fact, int128 value)
{
	if (fact->node_count == 1)
		cell_table_update_integer(totals->tables[CELLS_LINKED], fact->group, fact->nodes[0], value);
	else if (fact->node_count == 2 && lineage->junction == NULL)
	{
		int32 meeting = lineage_meet(lineage, fact->nodes[0], fact->nodes[1]);

		cell_table_update_integer(totals->tables[CELLS_LINKED], fact->group, fact->nodes[0], value);
		cell_table_update_integer(totals->tables[CELLS_LINKED], fact->group, fact->nodes[1], value);
		if (meeting != NO_NODE)
			cell_table_update_integer(totals->tables[CELLS_TOTAL], fact->group, meeting, -value);
	}
	else
		totals_add(totals, lineage, fact, &(Cell){.integer = value});
}

#endif
