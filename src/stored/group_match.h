/* Finding the row of a group in a measure's table, where NULL is a group like any other. */
#ifndef HIERROLL_STORED_GROUP_MATCH_H
#define HIERROLL_STORED_GROUP_MATCH_H

#include "nodes/pg_list.h"

/*
 * `rows` is a SELECT from the table as "stored", without a WHERE. This narrows it to the one row
 * that passes two conditions, on node_id and measure_type, and whose groups (of OwnedColumn) have
 * these values (as SQL). An index finds that row.
 */
extern char *group_match_query(const char *rows, const char *same_node, const char *same_measure,
							   const List *groups, const List *values);

/* With many groups, that takes an index beside the table's key. Drop it before they change. */
extern void group_index_create(Oid relid, const List *groups);
extern void group_index_drop(Oid relid);

#endif
