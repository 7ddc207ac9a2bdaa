/* Runs SQL. Each call opens and closes SPI by itself and returns in the caller's memory context. */
#ifndef HIERROLL_PG_QUERY_H
#define HIERROLL_PG_QUERY_H

#include "executor/tuptable.h"
#include "nodes/params.h"
#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"
#include "utils/queryenvironment.h"
#include "utils/tuplestore.h"

/* What a statement may refer to beside tables. A NULL pointer, or a zeroed struct, is nothing. */
typedef struct QueryInputs
{
	ParamListInfo params; /* $1, $2, ... */
	List *relations;	  /* of EphemeralNamedRelation */
} QueryInputs;

/* Returns the number of the new parameter. */
extern int query_add_param(QueryInputs *inputs, Oid type, Datum value, bool isnull);
extern void query_add_rows(QueryInputs *inputs, const char *name, TupleDesc columns,
						   Tuplestorestate *rows);
extern QueryEnvironment *query_environment(const QueryInputs *inputs);

/*
 * Gets each row with tts_values and tts_isnull filled, in the memory context that was current
 * when the query began. It must copy what it keeps, and must not write to the database.
 */
typedef void (*RowHandler)(TupleTableSlot *row, void *argument);

/*
 * Streams a SELECT under the active snapshot, and returns the number of rows. With a phase, such
 * as "reading nodes", a long query reports its progress. The handler may be NULL.
 */
extern uint64 query_read(const char *sql, const QueryInputs *inputs, const char *phase,
						 RowHandler handler, void *argument);

/* The same, for just the number of rows. */
extern uint64 query_count(const char *sql, const QueryInputs *inputs);

/*
 * query_read for SQL that holds users' expressions, which can come to mean something else after
 * they were checked. `types` has the base types of the first columns, with InvalidOid for any that
 * is not read. Only those columns are filled, and another type is an error.
 */
extern uint64 query_read_typed(const char *sql, const QueryInputs *inputs, const char *phase,
							   const List *types, RowHandler handler, void *argument);
extern void check_type_unchanged(Oid base_type, Oid found);
extern void check_column_types(const List *types, TupleDesc columns);

/*
 * Runs one statement of any kind, with its triggers, and returns the number of rows processed.
 * It sees this transaction's earlier writes and, under READ COMMITTED, takes a new snapshot.
 * The handler, which may be NULL, gets the rows of a SELECT or a RETURNING clause.
 */
extern uint64 query_write(const char *sql, const QueryInputs *inputs, RowHandler handler,
						  void *argument);

/*
 * query_read or query_write, for one of a fixed set of statements that always run under the same
 * settings. Its plan is kept for the session, unless it reads rows that are offered to it.
 */
extern uint64 query_run_fixed(const char *sql, const QueryInputs *inputs, bool read_only,
							  RowHandler handler, void *argument);

/* Analyzes a SELECT without running it or checking privileges. */
extern Query *query_analyze(const char *sql, const QueryInputs *inputs);

/* The plan that query_read would run. */
extern PlannedStmt *query_plan(const char *sql, const QueryInputs *inputs);

#endif
