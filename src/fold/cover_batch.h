/* Spreads integers from sets of nodes that have large covers, a batch of sets at a time. */
#ifndef HIERROLL_FOLD_COVER_BATCH_H
#define HIERROLL_FOLD_COVER_BATCH_H

#include "fold/cell_table.h"
#include "forest/lineage.h"

typedef struct CoverBatch CoverBatch;

/* It changes the table's cells by node, so a table with groups must have one open. */
extern CoverBatch *cover_batch_create(Lineage *lineage, CellTable *total);

/* By the next flush, the sweep will find the value once at each node at or above any of these. */
extern void cover_batch_add(CoverBatch *batch, const int32 *nodes, int32 count, int128 value);
extern void cover_batch_flush(CoverBatch *batch);

#endif
