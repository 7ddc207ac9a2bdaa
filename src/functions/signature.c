#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "functions/signature.h"
#include "pg/call.h"

int
first_argument(Oid function)
{
	Oid *types;
	int count;

	get_func_signature(function, &types, &count);
	return types[0] == ANYELEMENTOID;
}

Shape *
shape_from_call(FunctionCallInfo fcinfo, int id)
{
	int first = first_argument(fcinfo->flinfo->fn_oid);
	ShapeSpec spec = {.nodes.relid = optional_oid(fcinfo, first + ARG_NODES),
					  .id = optional_text(fcinfo, first + id),
					  .parent = optional_text(fcinfo, first + id + 1)};

	shape_read_arguments(&spec, fcinfo, PG_NARGS() - SHAPE_ARGUMENTS);
	return shape_check(&spec);
}
