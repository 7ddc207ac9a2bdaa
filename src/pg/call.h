/* Returns the rows of a set-returning function. */
#ifndef HIERROLL_PG_CALL_H
#define HIERROLL_PG_CALL_H

#include "access/tupdesc.h"

#include "pg/call_argument.h"
#include "pg/compat.h"

/* Runs in a job context that lasts until the last row, and returns the state for NextRow. */
typedef void *(*BeginRows)(FunctionCallInfo fcinfo, TupleDesc columns);

/* Fills a row, or returns false. `nulls` starts all false; the context is reset after each row. */
typedef bool (*NextRow)(void *state, Datum *values, bool *nulls);

/* The body of a function that RETURNS TABLE. In a select list it streams the rows. */
extern Datum return_rows(FunctionCallInfo fcinfo, BeginRows begin, NextRow next);

#endif
