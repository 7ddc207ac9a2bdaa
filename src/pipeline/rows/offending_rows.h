/* Counts the rows that have some fault, and finds an example for the message. */
#ifndef HIERROLL_PIPELINE_ROWS_OFFENDING_ROWS_H
#define HIERROLL_PIPELINE_ROWS_OFFENDING_ROWS_H

#include "pipeline/rows/row_query.h"

typedef struct OffendingRows
{
	int64 count;
	char *example;
} OffendingRows;

/* The example is an expression of type text. Its least value is returned, or NULL for no rows. */
extern OffendingRows count_offending_rows(const RowQuery *query, const char *example,
										  const char *from, const char *where);

/*
 * Counts the values of a key, a list of expressions over the query, that several rows have. One
 * with a NULL part is none.
 */
extern OffendingRows count_repeats(const RowQuery *query, const List *key);

/* Counts the rows in which one of these SqlExprs is NULL. */
extern int64 count_nulls(const RowQuery *query, const List *values);

#endif
