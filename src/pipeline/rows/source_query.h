/* Writes queries over an executable's source, in a way that lets its indexes serve. */
#ifndef HIERROLL_PIPELINE_ROWS_SOURCE_QUERY_H
#define HIERROLL_PIPELINE_ROWS_SOURCE_QUERY_H

#include "pipeline/rows/row_query.h"

/* Returns the executable's own criteria as SQL, or "true". */
extern const char *criteria_sql(const Executable *executable);

/*
 * Starts a query over the source rows that meet `where`, with the values and then "allowed". The
 * values whose numbers are in `left_out` are NULL.
 */
extern RowQuery *source_query(const ExecutableRows *rows, const Bitmapset *left_out,
							  const char *allowed, const char *where);

/* One column of a store, numbered from 1. */
typedef struct StoreColumn
{
	RowStore *store;
	int number;
} StoreColumn;

/*
 * Returns a condition that holds at least where the source's value is in one of these StoreColumns,
 * or NULL if their rows are too many or their type does not allow it.
 *
 * It lists the values in an array. Unlike a join with stored rows, that lets the planner estimate,
 * use an index, prune partitions, and send the condition to a foreign server.
 */
extern char *listed_values_condition(RowQuery *query, const SqlExpr *value, const List *columns);

#endif
