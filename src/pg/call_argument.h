/*
 * Reads the arguments of a SQL function or procedure by their names.
 *
 * A database that has not been updated declares fewer arguments than this library knows, so
 * counting them would read the wrong ones. An argument that is not declared there counts as NULL.
 * Only functions that run for each row, and whose arguments never change, read by position.
 */
#ifndef HIERROLL_PG_CALL_ARGUMENT_H
#define HIERROLL_PG_CALL_ARGUMENT_H

#include "fmgr.h"

/* The position of an input argument, or -1 if the function has none of that name. */
extern int argument_position(Oid function, const char *name);

extern NullableDatum optional_argument(FunctionCallInfo fcinfo, const char *name);

/* A NULL argument gives NULL, InvalidOid or false. */
extern char *optional_text(FunctionCallInfo fcinfo, const char *name);
extern Oid optional_oid(FunctionCallInfo fcinfo, const char *name);
extern bool optional_bool(FunctionCallInfo fcinfo, const char *name);

/* A NULL argument is an error that names it. */
extern Datum required_argument(FunctionCallInfo fcinfo, const char *name);
extern char *required_text(FunctionCallInfo fcinfo, const char *name);

/* The type that the caller passed. */
extern Oid argument_type(FunctionCallInfo fcinfo, const char *name);

#endif
