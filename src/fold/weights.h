/* Weighted totals. Every route counts, so each node just passes its total to each parent. */
#ifndef HIERROLL_FOLD_WEIGHTS_H
#define HIERROLL_FOLD_WEIGHTS_H

#include "fold/exact_sums.h"

/* Fills `passed` with each node's child value. `weights` has a numeric for each edge. */
extern void weights_sweep(const Sums *sums, int scale, const Datum *weights, const Slice *slice,
						  CellTable *passed);

extern void weights_values(const Sums *sums, int scale, const CellTable *passed, int32 node,
						   Numeric *values);

#endif
