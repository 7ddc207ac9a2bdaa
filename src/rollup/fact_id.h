/* Makes one fact of all the rows that have the same fact_id. */
#ifndef HIERROLL_ROLLUP_FACT_ID_H
#define HIERROLL_ROLLUP_FACT_ID_H

#include "fold/fact.h"
#include "fold/sorter.h"
#include "forest/nodeset.h"

/*
 * Gets a fact with its nodes and group set, once for each group in which its rows have a link. For
 * the first that has no node, `link` is one of its links, as linker_pack_link left it.
 */
typedef void (*MergedFactHandler)(Fact *fact, Key id, Key value, const NodeSet *link,
								  void *argument);

/* Drains the sorter. Raises an error if the rows of one fact have different values. */
extern void merge_fact_rows(Sorter *rows, const KeyLayout *ids, const KeyLayout *values,
							MergedFactHandler handler, void *argument);

#endif
