/* Builds and runs a query over an executable's stored rows. */
#ifndef HIERROLL_PIPELINE_ROWS_ROW_QUERY_H
#define HIERROLL_PIPELINE_ROWS_ROW_QUERY_H

#include "lib/stringinfo.h"

#include "pg/guc.h"
#include "pipeline/rows/pipeline_rows.h"

/* A FROM clause, which gains a join whenever an expression of lookup.h needs one. */
typedef struct RowQuery
{
	const ExecutableRows *rows;
	const char *alias;
	StringInfoData from;
	List *stores; /* of RowStore: all that the FROM clause reads */
	QueryInputs params;
	int64 row_count;	   /* of the store that it starts from */
	const char *own_alias; /* of the row's own target row, once that is joined */
	List *joined;		   /* of Reference */
	List *joined_aliases;  /* of the target rows that they lead to */
	int depth;			   /* how many lookups it is nested in */
} RowQuery;

/* These start from one of the executable's stores, or from a FROM item that has its values. */
extern RowQuery *row_query(const ExecutableRows *rows, RowStore *store);
extern RowQuery *row_query_from(const ExecutableRows *rows, const char *from_item);

/* Returns the store's name for use within the query, which then reads it. */
extern const char *use_store(RowQuery *query, RowStore *store);

/* Returns the FROM clause of `inner` for use within `outer`, which then reads its stores too. */
extern const char *nested_from(RowQuery *outer, const RowQuery *inner);

/* Returns an alias that no other query of this validation or run has. */
extern char *new_alias(const ExecutableRows *rows, const char *stem);

/* Returns the SQL for a value of the source row. */
extern char *source_value(const RowQuery *query, const SqlExpr *value);

/* Returns the SQL for each of these columns of the alias. */
extern List *column_values(const char *alias, const List *names);

/* Runs a SELECT on the query's FROM clause, which must be complete. */
extern void row_query_read(const RowQuery *query, const char *sql, RowHandler handler,
						   void *argument);

/* Whoever runs such a SELECT in another way needs these: its inputs, and the planner's settings. */
extern QueryInputs *row_query_inputs(const RowQuery *query);
extern GucScope plan_linear_joins(void);

#endif
