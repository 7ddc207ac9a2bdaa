/*
 * Counts distinct values over subtrees.
 *
 * All the facts with one value act as a single fact linked to all their nodes, which gives the
 * own and total counts. The child count is not their difference, because a value can be a node's
 * own and also occur in another fact below it; those cases are counted apart and added back.
 */
#ifndef HIERROLL_FOLD_DISTINCT_H
#define HIERROLL_FOLD_DISTINCT_H

#include "fold/exact_sums.h"
#include "fold/sorter.h"

/* Drains the sorter, whose keys are the values, into `counts` and `own_and_child`. */
extern void count_distinct_values(Sorter *sorter, Lineage *lineage, Sums *counts,
								  CellTable *own_and_child);

#endif
