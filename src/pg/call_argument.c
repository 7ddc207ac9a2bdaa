/* Finds a call's arguments through the names in pg_proc. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_proc.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "pg/call_argument.h"
#include "pg/version.h"

int
argument_position(Oid function, const char *name)
{
	HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	int position = -1;
	Oid *types;
	char **names;
	char *modes;

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for function %u", function);
	get_func_arg_info(row, &types, &names, &modes);

	/* Our routines declare all their inputs before their outputs. */
	for (int i = 0; i < ((Form_pg_proc) GETSTRUCT(row))->pronargs && position < 0; i++)
		if (strcmp(names[i], name) == 0)
			position = i;
	ReleaseSysCache(row);
	return position;
}

NullableDatum
optional_argument(FunctionCallInfo fcinfo, const char *name)
{
	int position = argument_position(fcinfo->flinfo->fn_oid, name);

	if (position < 0 && extension_is_current())
		elog(ERROR, "function %u has no argument \"%s\"", fcinfo->flinfo->fn_oid, name);

	/* A call that was planned just before the update lacks the new arguments too. */
	if (position < 0 || position >= PG_NARGS())
		return (NullableDatum){.isnull = true};
	return fcinfo->args[position];
}

char *
optional_text(FunctionCallInfo fcinfo, const char *name)
{
	NullableDatum argument = optional_argument(fcinfo, name);

	return argument.isnull ? NULL : TextDatumGetCString(argument.value);
}

Oid
optional_oid(FunctionCallInfo fcinfo, const char *name)
{
	NullableDatum argument = optional_argument(fcinfo, name);

	return argument.isnull ? InvalidOid : DatumGetObjectId(argument.value);
}

bool
optional_bool(FunctionCallInfo fcinfo, const char *name)
{
	NullableDatum argument = optional_argument(fcinfo, name);

	return !argument.isnull && DatumGetBool(argument.value);
}

Datum
required_argument(FunctionCallInfo fcinfo, const char *name)
{
	NullableDatum argument = optional_argument(fcinfo, name);

	if (!argument.isnull)
		return argument.value;

	/* The user cannot pass an argument that the database does not have yet. */
	if (argument_position(fcinfo->flinfo->fn_oid, name) < 0)
		require_current_version();
	ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg("argument \"%s\" must not be null", name),
			errhint("Pass a value for \"%s\".", name));
}

char *
required_text(FunctionCallInfo fcinfo, const char *name)
{
	return TextDatumGetCString(required_argument(fcinfo, name));
}

Oid
argument_type(FunctionCallInfo fcinfo, const char *name)
{
	return get_fn_expr_argtype(fcinfo->flinfo, argument_position(fcinfo->flinfo->fn_oid, name));
}
