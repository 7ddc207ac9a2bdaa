/* Puts stored rows in the order of their groups' numbers, and then of their places in the table. */
#ifndef HIERROLL_STORED_GROUP_SORT_H
#define HIERROLL_STORED_GROUP_SORT_H

#include "stored/difference.h"

typedef struct GroupSort GroupSort;

extern GroupSort *group_sort_begin(const Difference *difference);

/* Takes a row from stored_rows_read. */
extern void group_sort_add(GroupSort *sort, TableRow row, int32 group);

/* Ends the input. Call it, and then group_sort_next, under the snapshot that gave the rows. */
extern void group_sort_perform(GroupSort *sort);

/* Returns the group of the next row, which lasts until the next call; or NO_MORE_GROUPS. */
extern int32 group_sort_next(GroupSort *sort, TableRow *row);

#define NO_MORE_GROUPS PG_INT32_MAX

extern void group_sort_end(GroupSort *sort);

#endif
