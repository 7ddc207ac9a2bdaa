/* Finding the row of a group in a measure's table, where NULL is a group like any other. */
#ifndef HIERROLL_STORED_GROUP_MATCH_H
#define HIERROLL_STORED_GROUP_MATCH_H

#include "nodes/pg_list.h"

/*
 * `query` reads the table as "stored", and ends in a condition on node_id and measure_type. This
 * narrows it to one row, whose groups (of OwnedColumn) have these values (as SQL), and which is
 * found through the table's key.
 */
extern char *group_match_query(const char *query, const List *groups, const List *values);

#endif
