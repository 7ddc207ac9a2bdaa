/* Compares the stored rows of a series that has groups with its rollup. */
#ifndef HIERROLL_STORED_GROUP_MERGE_H
#define HIERROLL_STORED_GROUP_MERGE_H

#include "stored/difference.h"
#include "stored/totals.h"

typedef struct GroupMerge GroupMerge;

extern GroupMerge *group_merge_begin(const FullTotals *totals, const Series *series,
									 Difference *difference);

/* Takes each of the series' rows from stored_rows_read. */
extern void group_merge_row(GroupMerge *merge, TableRow stored);

/* Compares, which uses up the rollup's rows. If none was stored, they are postponed. */
extern void group_merge_finish(GroupMerge *merge);

#endif
