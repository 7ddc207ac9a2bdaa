/* Makes one fact of all the rows that have the same fact_id. */
#ifndef HIERROLL_ROLLUP_FACT_ID_H
#define HIERROLL_ROLLUP_FACT_ID_H

#include "fold/fact.h"
#include "fold/sorter.h"

/* Gets a fact with its nodes and group set, once for each group that its rows are in. */
typedef void (*MergedFactHandler)(Fact *fact, Key id, Key value, void *argument);

/* Drains the sorter. Raises an error if the rows of one fact have different values. */
extern void merge_fact_rows(Sorter *rows, const KeyLayout *ids, const KeyLayout *values,
							MergedFactHandler handler, void *argument);

#endif
