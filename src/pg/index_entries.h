/*
 * Enters many new rows in a table's indexes. A B-tree gets its entries at the end, in its own
 * order, since each then lands on the page of the one before. Nothing may read or change the table
 * in this transaction until then.
 */
#ifndef HIERROLL_PG_INDEX_ENTRIES_H
#define HIERROLL_PG_INDEX_ENTRIES_H

#include "nodes/execnodes.h"

typedef struct IndexEntries IndexEntries;

/* The target's indexes must be open. None may serve an exclusion or a deferrable constraint. */
extern IndexEntries *index_entries_begin(ResultRelInfo *target, EState *estate);

/* Takes a row that has its tts_tid. A HOT update concerns only the indexes that summarize pages. */
extern void index_entries_add(IndexEntries *entries, TupleTableSlot *row, bool is_heap_only);

/* Inserts those that were held back, which is when a repeated key is refused. */
extern void index_entries_finish(IndexEntries *entries, const char *phase);

#endif
