/* A SELECT over a user's large table, which is planned once and gives its rows in batches. */
#ifndef HIERROLL_PG_BULK_QUERY_H
#define HIERROLL_PG_BULK_QUERY_H

#include "pg/query.h"
#include "pg/row_batch.h"

typedef struct BulkQuery
{
	const char *sql;
	const QueryInputs *inputs;
	PlannedStmt *plan;
} BulkQuery;

/* Plans the query, and calls check_snapshot_covers for its tables. */
extern BulkQuery bulk_query_plan(const char *sql, const QueryInputs *inputs);

/*
 * Runs it under the active snapshot. `phase` and `types` are as for query_read_typed. The handler
 * runs in the current context, and is NULL if the rows are of no use.
 */
extern void bulk_query_run(const BulkQuery *query, const char *phase, const List *types,
						   BatchHandler handler, void *state);

#endif
