/* Runs the body of a SQL function as a job, and returns its value or its rows. */
#ifndef HIERROLL_PG_CALL_H
#define HIERROLL_PG_CALL_H

#include "access/tupdesc.h"

#include "pg/call_argument.h"
#include "pg/compat.h"
#include "pg/query.h"

/*
 * Calls `body` in a job context (see memory.h), which is deleted when the body returns. A value
 * that it returns is copied out first. The body of a set-returning function returns (Datum) 0, and
 * its result is the rows of all its calls of return_query.
 */
extern Datum call_as_job(FunctionCallInfo fcinfo, PGFunction body);

/*
 * Adds a query's rows to the result, from a body that call_as_job called. The query must give the
 * function's column types. `inputs` and `phase` are as for query_read.
 */
extern void return_query(FunctionCallInfo fcinfo, const char *sql, const QueryInputs *inputs,
						 const char *phase);

/* Runs in a job context that lasts until the last row, and returns the state for NextRow. */
typedef void *(*BeginRows)(FunctionCallInfo fcinfo, TupleDesc columns);

/* Fills a row, or returns false. `nulls` starts all false, and the context is short-lived. */
typedef bool (*NextRow)(void *state, Datum *values, bool *nulls);

/* The body of a function that RETURNS TABLE. In a select list it streams the rows. */
extern Datum return_rows(FunctionCallInfo fcinfo, BeginRows begin, NextRow next);

#endif
