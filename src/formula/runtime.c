/* What the SQL of a formula calls while it runs. A last argument `where` is for error messages. */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "formula/pattern.h"
#include "formula/value.h"
#include "pg/strings.h"

#define GETARG_STRING(position) text_to_cstring(PG_GETARG_TEXT_PP(position))

static char *
trimmed_argument(FunctionCallInfo fcinfo, int position)
{
	text *argument = PG_GETARG_TEXT_PP(position);

	return trim_space(VARDATA_ANY(argument), VARSIZE_ANY_EXHDR(argument));
}

/* A blank is NULL, and so is any other failure if the call has no `where`. */
static Datum
convert_text(FunctionCallInfo fcinfo, ValueType type)
{
	char *string = trimmed_argument(fcinfo, 0);
	Datum value;

	if (value_try_text(string, type, &value))
		return value;
	if (*string != '\0' && PG_NARGS() > 1)
		value_error(string, type, GETARG_STRING(1));
	PG_RETURN_NULL();
}

SQL_FUNCTION(hierroll_formula_number);
Datum
hierroll_formula_number(PG_FUNCTION_ARGS)
{
	return convert_text(fcinfo, VALUE_NUMBER);
}

SQL_FUNCTION(hierroll_formula_boolean);
Datum
hierroll_formula_boolean(PG_FUNCTION_ARGS)
{
	return convert_text(fcinfo, VALUE_BOOLEAN);
}

SQL_FUNCTION(hierroll_formula_datetime);
Datum
hierroll_formula_datetime(PG_FUNCTION_ARGS)
{
	char *string = trimmed_argument(fcinfo, 0);
	char *pattern = GETARG_STRING(1);
	TimestampTz moment;

	if (*string == '\0')
		PG_RETURN_NULL();
	if (pattern_read_date(string, pattern, &moment))
		PG_RETURN_TIMESTAMPTZ(moment);
	if (PG_NARGS() == 2)
		PG_RETURN_NULL();
	if (*pattern == '\0')
		value_error(string, VALUE_DATE, GETARG_STRING(2));
	ereport(ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("\"%s\" is not a date %s", string, GETARG_STRING(2)),
			errhint("It must match the pattern %s.", pattern));
}

/* Spark's cast reads ISO 8601, which may end after the month or the year. */
SQL_FUNCTION(hierroll_formula_cast_datetime);
Datum
hierroll_formula_cast_datetime(PG_FUNCTION_ARGS)
{
	char *string = trimmed_argument(fcinfo, 0);
	size_t length = strlen(string);
	TimestampTz moment;

	if (!pattern_read_date(string,
						   length > strlen("yyyy-MM") ? ""
						   : length > strlen("yyyy")  ? "yyyy-M"
													  : "yyyy",
						   &moment))
		PG_RETURN_NULL();
	PG_RETURN_TIMESTAMPTZ(moment);
}

SQL_FUNCTION(hierroll_formula_date_text);
Datum
hierroll_formula_date_text(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(
		cstring_to_text(pattern_write_date(PG_GETARG_TIMESTAMPTZ(0), GETARG_STRING(1))));
}

SQL_FUNCTION(hierroll_formula_number_text);
Datum
hierroll_formula_number_text(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(pattern_write_number(PG_GETARG_NUMERIC(0), GETARG_STRING(1))));
}

SQL_FUNCTION(hierroll_formula_fit_number);
Datum
hierroll_formula_fit_number(PG_FUNCTION_ARGS)
{
	Datum number = PG_GETARG_DATUM(0);
	Datum size = DirectFunctionCall1(numeric_abs, number);

	if (DatumGetBool(DirectFunctionCall2(numeric_ge, size, PG_GETARG_DATUM(1))))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("%s is too long for the length declared %s",
					   DatumGetCString(DirectFunctionCall1(numeric_out, number)), GETARG_STRING(2)),
				errhint("Raise the length, which counts the decimal places too."));
	return number;
}

SQL_FUNCTION(hierroll_formula_fit_text);
Datum
hierroll_formula_fit_text(PG_FUNCTION_ARGS)
{
	text *string = PG_GETARG_TEXT_PP(0);
	int bytes = VARSIZE_ANY_EXHDR(string);
	int length = PG_GETARG_INT32(1);

	if (bytes > length && pg_mbstrlen_with_len(VARDATA_ANY(string), bytes) > length)
		ereport(ERROR, errcode(ERRCODE_STRING_DATA_RIGHT_TRUNCATION),
				errmsg("text is too long for the length %d declared %s", length, GETARG_STRING(2)),
				errhint("Raise the length, or shorten the text with SUBSTR."));
	PG_RETURN_TEXT_P(string);
}

/* SAQL's index_of(text, sought, position, occurrence). Occurrences may overlap. */
SQL_FUNCTION(hierroll_formula_index_of);
Datum
hierroll_formula_index_of(PG_FUNCTION_ARGS)
{
	const char *next = GETARG_STRING(0);
	const char *sought = GETARG_STRING(1);
	size_t length = strlen(sought);
	int first = PG_GETARG_INT32(2);
	int occurrence = PG_GETARG_INT32(3);

	if (length == 0 || *next == '\0' || first < 1 || occurrence < 1)
		PG_RETURN_NULL();
	for (int position = 1; *next != '\0'; position++)
	{
		CHECK_FOR_INTERRUPTS();
		if (position >= first && strncmp(next, sought, length) == 0 && --occurrence == 0)
			PG_RETURN_INT32(position);
		next += pg_encoding_mblen(GetDatabaseEncoding(), next);
	}
	PG_RETURN_INT32(0);
}
