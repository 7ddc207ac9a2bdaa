/* Reading the arguments of a SQL function, and returning its rows. */
#ifndef HIERROLL_PG_CALL_H
#define HIERROLL_PG_CALL_H

#include "access/tupdesc.h"

#include "pg/compat.h"

/* A NULL argument gives NULL, InvalidOid or false. */
extern char *optional_text(FunctionCallInfo fcinfo, int position);
extern Oid optional_oid(FunctionCallInfo fcinfo, int position);
extern bool optional_bool(FunctionCallInfo fcinfo, int position);

/* A NULL argument is an error that names it. */
extern Datum required_argument(FunctionCallInfo fcinfo, int position, const char *name);
extern char *required_text(FunctionCallInfo fcinfo, int position, const char *name);

/* Runs in a job context that lasts until the last row, and returns the state for NextRow. */
typedef void *(*BeginRows)(FunctionCallInfo fcinfo, TupleDesc columns);

/* Fills a row, or returns false. `nulls` starts all false; the context is reset after each row. */
typedef bool (*NextRow)(void *state, Datum *values, bool *nulls);

/* The body of a function that RETURNS TABLE. In a select list it streams the rows. */
extern Datum return_rows(FunctionCallInfo fcinfo, BeginRows begin, NextRow next);

#endif
