/* Checks a measure's value, and casts it to what the fold takes. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/fact_value.h"
#include "argument/hint.h"
#include "argument/keytype.h"
#include "fold/fold.h"
#include "fold/time_amount.h"
#include "pg/cast.h"

SqlExpr *
cast_to_numeric(const SqlExpr *expr, const char *argument)
{
	Oid function;

	if (find_coercion_pathway(NUMERICOID, expr->type, COERCION_ASSIGNMENT, &function) ==
		COERCION_PATH_NONE)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("invalid argument \"%s\": must be a number, not of type %s", argument,
					   format_type_be(expr->type)),
				errhint("%s", hint_number(argument, expr)));
	return cast_expression(expr, NUMERICOID);
}

/* A typmod keeps the scale, which may be negative, in its 11 lowest bits. */
static int
declared_scale(const SqlExpr *value)
{
	int32 typmod = value->typmod;
	Oid type = getBaseTypeAndTypmod(value->type, &typmod);

	if (is_integer_type(type))
		return 0;
	if (type != NUMERICOID || typmod < VARHDRSZ)
		return ANY_SCALE;
	return (typmod - VARHDRSZ) & 0x400 ? 0 : (typmod - VARHDRSZ) & 0x3FF;
}

bool
is_time(const SqlExpr *value)
{
	return is_time_type(getBaseType(value->type));
}

char *
value_as_numeric_sql(const SqlExpr *value, const char *sql)
{
	if (is_time(value))
		return psprintf("EXTRACT(epoch FROM %s)", sql);
	return psprintf("(%s::pg_catalog.numeric)", sql);
}

void
check_value(Measure *measure)
{
	if (measure->spec.value == NULL && measure->aggregate == AGGREGATE_COUNT)
		return;
	if (measure->spec.value == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"value\" is needed for %s", measure->spec.aggregate),
				errhint("Name a column of the facts, or count them with aggregate => 'count'."));

	measure->value = argument_expression(measure->facts, "value", measure->spec.value);
	if (aggregate_info(measure->aggregate)->is_distinct)
		check_hashable(list_make1(measure->value), "value");
	if (!aggregate_info(measure->aggregate)->is_numeric)
		return;
	if (is_time(measure->value) &&
		(measure->aggregate == AGGREGATE_MIN || measure->aggregate == AGGREGATE_MAX))
	{
		measure->scale = getBaseType(measure->value->type) == DATEOID ? 0 : TIMESTAMP_SCALE;
		return;
	}
	measure->scale = declared_scale(measure->value);
	if (getBaseType(measure->value->type) == FLOAT8OID ||
		getBaseType(measure->value->type) == FLOAT4OID)
		measure->float_value = measure->value;
	if (!is_integer_type(getBaseType(measure->value->type)))
		measure->value = cast_to_numeric(measure->value, "value");
}
