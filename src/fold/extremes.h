/*
 * Minima or maxima over subtrees.
 *
 * Meeting a fact twice does no harm here, so most facts simply rise from each of their nodes.
 * The exception is a nested fact, which has one node above another. A fact linked to both A and
 * A's ancestor B is a child value of the nodes between them and of those above B, but not of B.
 * So it does not rise, and is instead painted onto just those stretches of its routes.
 */
#ifndef HIERROLL_FOLD_EXTREMES_H
#define HIERROLL_FOLD_EXTREMES_H

#include "fold/cell_table.h"
#include "fold/fact.h"
#include "forest/lineage.h"

typedef struct Extremes Extremes;

extern Extremes *extremes_create(CellKind kind, const Forest *forest, bool grouped, List **tables);

/* Facts with one node need no lineage. The second takes their scales in place of their amounts. */
extern void extremes_add_amounts(Extremes *extremes, Lineage *lineage, const Fact *facts,
								 int count);
extern void extremes_add_scales(Extremes *extremes, Lineage *lineage, const Fact *facts, int count);

/* Brings all that still waits into the cells. Call it before cell_table_end_updates. */
extern void extremes_flush(Extremes *extremes);

extern void extremes_sweep(Extremes *extremes, const Slice *slice);

/* The cells with a node's own, child and total values. */
extern void extremes_values(const Extremes *extremes, int32 node, const Cell **values);

extern void extremes_send(Extremes *extremes, Spool *spool);
extern void extremes_receive(Extremes *extremes, Spool *spool, const int32 *groups);

#endif
