/* Spreads the integer sums of junctions that have many ancestors, a batch at a time. */
#ifndef HIERROLL_FOLD_JUNCTION_BATCH_H
#define HIERROLL_FOLD_JUNCTION_BATCH_H

#include "fold/cell.h"
#include "forest/lineage.h"

typedef struct JunctionBatch JunctionBatch;

extern JunctionBatch *junction_batch_create(Lineage *lineage);

/*
 * Sends a value that is on the junction's spanning route up all its other routes too, by changing
 * the cells that the sweep will add up. They are complete only after junction_batch_flush.
 */
extern void junction_batch_add(JunctionBatch *batch, Cell *totals, int32 junction, int128 value);
extern void junction_batch_flush(JunctionBatch *batch, Cell *totals);

#endif
