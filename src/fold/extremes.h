/*
 * Minima or maxima over subtrees.
 *
 * Meeting a fact twice does no harm here, so most facts simply rise from each of their nodes.
 * The exception has one node above another: it must not become a child value of the upper one.
 * Such a fact is painted onto just the stretches of route that it belongs to.
 */
#ifndef HIERROLL_FOLD_EXTREMES_H
#define HIERROLL_FOLD_EXTREMES_H

#include "fold/cell_table.h"
#include "fold/fact.h"
#include "forest/lineage.h"

typedef struct Extremes Extremes;

extern Extremes *extremes_create(CellKind kind, const Forest *forest, bool grouped, List **tables);

/* The amount is NULL for a fact without a value. A fact with one node needs no lineage. */
extern void extremes_add(Extremes *extremes, Lineage *lineage, const Fact *fact,
						 const Amount *amount);

/* Call before the books are closed to postings. */
extern void extremes_flush(Extremes *extremes);
extern void extremes_sweep(Extremes *extremes, const Slice *slice);

/* The cells with a node's own, child and total values. */
extern void extremes_values(const Extremes *extremes, int32 node, const Cell **values);

extern void extremes_send(Extremes *extremes, Spool *spool);
extern void extremes_receive(Extremes *extremes, Spool *spool, const int32 *groups);

#endif
