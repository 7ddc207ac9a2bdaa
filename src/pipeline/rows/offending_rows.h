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

/* Returns an example that shows these expressions, as PostgreSQL shows a key: "1, null". */
extern char *example_text(const List *values);

/* Counts the values of a key, a list of expressions over the query, that several rows have. */
extern OffendingRows count_repeats(const RowQuery *query, const List *key, bool nulls_are_equal);

/* Counts the rows in which one of these SqlExprs is NULL. */
extern int64 count_nulls(const RowQuery *query, const List *values);

#endif
