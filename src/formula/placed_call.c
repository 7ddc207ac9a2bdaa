/*
 * Functions that can refuse a value, with errors that say where in the document the formula stands.
 *
 * One statement computes the fields of many nodes, so PostgreSQL's own message would not tell which
 * has failed. Each function here takes the arguments of the one that it calls, and then the place.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "pg/compat.h"

/* These are SQL-callable because pg_upgrade needs the symbols of 0.1.0's functions. */
extern PGDLLEXPORT Datum hierroll_formula_date_diff(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum hierroll_formula_date_text(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum hierroll_formula_period_start(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum hierroll_formula_week(PG_FUNCTION_ARGS);

static Datum
call_at_place(PGFunction function, FunctionCallInfo fcinfo)
{
	MemoryContext caller = CurrentMemoryContext;
	Datum result;

	PG_TRY();
	{
		result = function(fcinfo);
	}
	PG_CATCH();
	{
		int sqlstate = geterrcode();
		ErrorData *error;

		if (ERRCODE_TO_CATEGORY(sqlstate) != ERRCODE_DATA_EXCEPTION &&
			sqlstate != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
			PG_RE_THROW();
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
		ereport(
			ERROR, errcode(sqlstate),
			errmsg("%s %s", error->message, text_to_cstring(PG_GETARG_TEXT_PP(PG_NARGS() - 1))),
			error->detail ? errdetail("%s", error->detail) : 0,
			errhint("%s", error->hint ? error->hint : "Correct such values, or filter them out."));
	}
	PG_END_TRY();
	return result;
}

/* Java counts the year before 1 as 0, and dataflows use it for a range that has no start. */
static Datum
make_java_date(PG_FUNCTION_ARGS)
{
	int year = PG_GETARG_INT32(0);

	return DirectFunctionCall3(make_date, Int32GetDatum(year == 0 ? -1 : year), PG_GETARG_DATUM(1),
							   PG_GETARG_DATUM(2));
}

static Datum
add_fractional_days(PG_FUNCTION_ARGS)
{
	Interval day = {.time = USECS_PER_DAY};
	Datum span = DirectFunctionCall2(interval_mul, IntervalPGetDatum(&day),
									 DirectFunctionCall1(numeric_float8, PG_GETARG_DATUM(1)));

	return DirectFunctionCall2(timestamp_pl_interval, PG_GETARG_DATUM(0), span);
}

/* These return the value, if a column of the given type and typmod can hold it. */
static Datum
check_stored_text(PG_FUNCTION_ARGS)
{
	Oid input, parameter;

	getTypeInputInfo(PG_GETARG_OID(1), &input, &parameter);
	OidInputFunctionCall(input, text_to_cstring(PG_GETARG_TEXT_PP(0)), parameter,
						 PG_GETARG_INT32(2));
	return PG_GETARG_DATUM(0);
}

static Datum
check_stored_number(PG_FUNCTION_ARGS)
{
	Oid type = PG_GETARG_OID(1);

	DirectFunctionCall2(type == INT2OID	  ? numeric_int2
						: type == INT4OID ? numeric_int4
						: type == INT8OID ? numeric_int8
										  : numeric,
						PG_GETARG_DATUM(0), PG_GETARG_DATUM(2));
	return PG_GETARG_DATUM(0);
}

/* PostgreSQL's function would take the place for its flags. */
static Datum
regexp_split(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall2Coll(regexp_split_to_array_no_flags, PG_GET_COLLATION(),
								   PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
}

#define PLACED_CALL(name, function)                                                                \
	SQL_FUNCTION(name);                                                                            \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		return call_at_place(function, fcinfo);                                                    \
	}

PLACED_CALL(hierroll_placed_date, make_java_date)
PLACED_CALL(hierroll_placed_numeric_integer, numeric_int4)
PLACED_CALL(hierroll_placed_bigint_integer, int84)
PLACED_CALL(hierroll_placed_chr, chr)
PLACED_CALL(hierroll_placed_exp, numeric_exp)
PLACED_CALL(hierroll_placed_power, numeric_power)
PLACED_CALL(hierroll_placed_from_epoch, float8_timestamptz)
PLACED_CALL(hierroll_placed_add_days, date_pli)
PLACED_CALL(hierroll_placed_add_interval, timestamp_pl_interval)
PLACED_CALL(hierroll_placed_add_fractional_days, add_fractional_days)
PLACED_CALL(hierroll_placed_period_start, hierroll_formula_period_start)
PLACED_CALL(hierroll_placed_stored_text, check_stored_text)
PLACED_CALL(hierroll_placed_stored_number, check_stored_number)
PLACED_CALL(hierroll_placed_days_between, date_mi)
PLACED_CALL(hierroll_placed_date_diff, hierroll_formula_date_diff)
PLACED_CALL(hierroll_placed_date_text, hierroll_formula_date_text)
PLACED_CALL(hierroll_placed_week, hierroll_formula_week)
PLACED_CALL(hierroll_placed_split, regexp_split)
PLACED_CALL(hierroll_placed_matches, textregexeq)
PLACED_CALL(hierroll_placed_multiply_interval, interval_mul)
