/* Builds terms, converts them between types, and writes a finished term out as SQL. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "formula/pattern.h"
#include "formula/term.h"
#include "pg/strings.h"

/* A place is repeated at each conversion that can fail, so its length must have a bound. */
#define MAX_WHERE_BYTES 400

static const char *const sql_types[] = {
	[VALUE_UNKNOWN] = "text",	 [VALUE_TEXT] = "text", [VALUE_NUMBER] = "numeric",
	[VALUE_BOOLEAN] = "boolean", [VALUE_DATE] = "date", [VALUE_DATETIME] = "timestamptz",
	[VALUE_MULTI] = "text[]",
};

typedef struct Cast
{
	ValueType from;
	ValueType to;
	const char *template;
} Cast;

/* Where Spark's conversions differ from the next ones, or go further. */
static const Cast spark_conversions[] = {
	{VALUE_DATETIME, VALUE_TEXT,
	 "rtrim(rtrim(to_char(@1 AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), '0'), '.')"},
	{VALUE_MULTI, VALUE_TEXT, "('[' || array_to_string(@1, ', ', 'null') || ']')"},
	{VALUE_NUMBER, VALUE_BOOLEAN, "(@1 <> 0.0)"},
	{VALUE_NUMBER, VALUE_DATETIME, "hierroll.formula_from_epoch(@1::float8, @?)"},
	{VALUE_DATETIME, VALUE_NUMBER, "floor(extract(epoch FROM @1))"},
};

/* The conversions that cannot fail. */
static const Cast conversions[] = {
	{VALUE_NUMBER, VALUE_TEXT, "trim_scale(@1)::text"},
	{VALUE_BOOLEAN, VALUE_TEXT, "@1::text"},
	{VALUE_DATE, VALUE_TEXT, "to_char(@1::timestamp, 'YYYY-MM-DD')"},
	{VALUE_DATETIME, VALUE_TEXT,
	 "to_char(@1 AT TIME ZONE 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS.MS\"Z\"')"},
	{VALUE_MULTI, VALUE_TEXT, "nullif(array_to_string(@1, ';'), '')"},
	{VALUE_TEXT, VALUE_MULTI, "string_to_array(@1, ';')"},
	{VALUE_DATE, VALUE_DATETIME, "(@1::timestamp AT TIME ZONE 'UTC')"},
	{VALUE_DATETIME, VALUE_DATE, "(@1 AT TIME ZONE 'UTC')::date"},
};

Term *
term_from_operand(Position at, Operand operand)
{
	Term *term = palloc0(sizeof(Term));

	term->value = operand;
	term->at = at;
	return term;
}

static Operand
number_literal(Datum number)
{
	const char *digits = DatumGetCString(DirectFunctionCall1(numeric_out, number));
	bool is_whole = strchr(digits, '.') == NULL;
	bool is_integer = is_whole && strlen(digits) <= 9;

	return (Operand){psprintf(*digits == '-' ? "(%s)%s" : "%s%s", digits,
							  is_whole && !is_integer ? "::numeric" : ""),
					 VALUE_NUMBER, is_integer};
}

static Operand
literal(ValueType type, Datum value)
{
	switch (type)
	{
		case VALUE_NUMBER:
			return number_literal(value);
		case VALUE_BOOLEAN:
			return (Operand){DatumGetBool(value) ? "true" : "false", type};
		case VALUE_DATE:
		case VALUE_DATETIME:
			/* JSON's form is ISO 8601 under any DateStyle, and here in UTC. */
			return (Operand){
				psprintf("'%s'::%s",
						 JsonEncodeDateTime(NULL, value, value_type_oid(type), &(int){0}),
						 sql_types[type]),
				type};
		default:
			return (Operand){psprintf("%s::text", quote_literal_cstr(TextDatumGetCString(value))),
							 VALUE_TEXT};
	}
}

Term *
term_constant(Position at, ValueType type, const char *text)
{
	Datum value;
	Term *term;

	if (text == NULL)
		return term_from_operand(at, (Operand){psprintf("NULL::%s", sql_types[type]), type});
	if (!value_try_text(text, type, &value))
		formula_error(at, ERRCODE_DATATYPE_MISMATCH,
					  psprintf("type mismatch: \"%s\" is not a %s", text, value_type_name(type)),
					  value_hint(type));
	term = term_from_operand(at, literal(type, value));
	term->constant = type == VALUE_TEXT ? text : NULL;
	term->always_fits_integer = term->value.is_integer;
	return term;
}

Term *
term_integer(Position at, int value)
{
	return term_constant(at, VALUE_NUMBER, psprintf("%d", value));
}

/* Where the formula stands, as a text for the errors of helper functions. */
static Term *
term_where(Position at)
{
	char *phrase = position_phrase(at);
	char *clipped = pnstrdup(phrase, pg_mbcliplen(phrase, strlen(phrase), MAX_WHERE_BYTES));

	pfree(phrase);
	return term_constant(at, VALUE_TEXT, clipped);
}

Term *
term_apply(ValueType type, const char *template, List *arguments)
{
	const Term *first = linitial(arguments);
	Term *term = term_from_operand(first->at, (Operand){template, type});
	ListCell *cell;

	term->value.calendar = first->value.calendar;
	term->arguments = arguments;
	foreach (cell, arguments)
		term->has_window |= ((Term *) lfirst(cell))->has_window;
	return term;
}

bool
term_is_blank(const Term *term)
{
	return term->constant != NULL && *trim_space(term->constant, strlen(term->constant)) == '\0';
}

bool
term_reads_as(const Term *term, ValueType type)
{
	Datum value;

	return term_is_blank(term) ||
		   (term->constant != NULL && value_try_text(term->constant, type, &value));
}

void
term_mismatch(const Term *term, ValueType wanted)
{
	formula_error(term->at, ERRCODE_DATATYPE_MISMATCH,
				  psprintf("type mismatch: expected %s but found %s", value_type_name(wanted),
						   value_type_name(term->value.type)),
				  term->value.type == VALUE_TEXT && wanted == VALUE_NUMBER
					  ? "Convert the text with VALUE."
					  : "Check the types of the fields, or convert the value.");
}

void
term_check_pattern(const Term *pattern)
{
	char letter = pattern->constant != NULL ? pattern_unknown_letter(pattern->constant) : 0;

	if (letter != 0)
		formula_error(pattern->at, ERRCODE_INVALID_DATETIME_FORMAT,
					  psprintf("unknown letter \"%c\" in a date pattern", letter),
					  "Put literal text in single quotes.");
}

Term *
term_read_date(Term *text, Term *pattern)
{
	term_check_pattern(pattern);
	if (traits_at(text->at)->casts_as_spark)
		return term_apply(VALUE_DATETIME, "hierroll.formula_cast_datetime(@*)",
						  list_make2(text, pattern));
	return term_apply(VALUE_DATETIME, "hierroll.formula_datetime(@*)",
					  list_make3(text, pattern, term_where(text->at)));
}

/* Text that is no such value gives NULL. */
static Term *
try_text(Term *text, ValueType type)
{
	if (type == VALUE_NUMBER)
		return term_wrap(type, "hierroll.formula_number(@1)", text);
	if (type == VALUE_BOOLEAN)
		return term_wrap(type, "hierroll.formula_boolean(@1)", text);
	return term_wrap(VALUE_DATETIME, "hierroll.formula_cast_datetime(@1)", text);
}

static Term *
read_text(Term *text, ValueType type, Conversion conversion)
{
	if (traits_at(text->at)->casts_as_spark && !term_reads_as(text, type))
		return try_text(text, type);
	if (text->constant != NULL)
		return term_constant(text->at, type, term_is_blank(text) ? NULL : text->constant);
	if (type == VALUE_BOOLEAN)
		return term_apply(type, "hierroll.formula_boolean(@*)",
						  list_make2(text, term_where(text->at)));
	if (type != VALUE_NUMBER)
		return term_convert(term_read_date(text, term_constant(text->at, VALUE_TEXT, "")), type,
							conversion);
	if (text->may_be_sum)
		return term_apply(type, "(@1 + @2)",
						  list_make2(term_convert(linitial(text->arguments), type, conversion),
									 term_convert(lsecond(text->arguments), type, conversion)));
	if (conversion == CONVERT_ARGUMENT && traits_at(text->at)->declares_types)
		term_mismatch(text, type);
	return term_apply(type, "hierroll.formula_number(@*)", list_make2(text, term_where(text->at)));
}

Term *
term_convert(Term *term, ValueType type, Conversion conversion)
{
	ValueType from;

	check_stack_depth();
	if (term->value.type == VALUE_TEXT && type != VALUE_TEXT && type != VALUE_MULTI)
		term = read_text(term, type, conversion);
	if (term->value.is_integer)
		term = term_wrap(VALUE_NUMBER, "@1::numeric", term);

	from = term->value.type;
	if (from == type)
		return term;
	if (from == VALUE_UNKNOWN)
		return term_constant(term->at, type, NULL);
	if (traits_at(term->at)->casts_as_spark)
		for (int i = 0; i < lengthof(spark_conversions); i++)
			if (spark_conversions[i].from == from && spark_conversions[i].to == type &&
				(conversion == CONVERT_LOOSELY || type == VALUE_TEXT))
				return term_wrap(type, spark_conversions[i].template, term);
	for (int i = 0; i < lengthof(conversions); i++)
		if (conversions[i].from == from && conversions[i].to == type)
			return term_wrap(type, conversions[i].template, term);
	if (conversion == CONVERT_LOOSELY && from == VALUE_BOOLEAN && type == VALUE_NUMBER)
		return term_wrap(type, "@1::integer::numeric", term);
	if (conversion == CONVERT_LOOSELY && type == VALUE_MULTI)
		return term_convert(term_convert(term, VALUE_TEXT, conversion), type, conversion);
	term_mismatch(term, type);
}

Term *
term_to_integer(Term *term)
{
	if (term->always_fits_integer)
		term = term_wrap(VALUE_NUMBER, "@1::integer", term);
	else if (term->value.is_integer)
		term = term_wrap(VALUE_NUMBER, "hierroll.formula_integer(@1::bigint, @?)", term);
	else
		term = term_wrap(VALUE_NUMBER, "hierroll.formula_integer(trunc(@1), @?)",
						 term_convert(term, VALUE_NUMBER, CONVERT_ARGUMENT));
	term->value.is_integer = true;
	return term;
}

static Term *
fit_number(Term *number, const Declaration *declaration)
{
	Position at = number->at;
	int scale = declaration->has_scale ? declaration->scale : 0;

	if (scale < 0 || scale > NUMERIC_MAX_PRECISION / 2 ||
		declaration->length >= NUMERIC_MAX_PRECISION)
		formula_error(at, ERRCODE_INVALID_PARAMETER_VALUE, "length or scale is out of range",
					  "A number has up to 999 digits, and up to 500 decimal places.");
	if (declaration->has_scale)
		number = term_apply(VALUE_NUMBER, "round(@*)", list_make2(number, term_integer(at, scale)));
	if (declaration->length <= 0)
		return number;
	return term_apply(
		VALUE_NUMBER, "hierroll.formula_fit(@*)",
		list_make3(number,
				   term_from_operand(
					   at, (Operand){psprintf("1e%d", declaration->length - scale), VALUE_NUMBER}),
				   term_where((Position){at.origin, 0})));
}

Term *
term_declare(Term *term, const Declaration *declaration)
{
	Position at = term->at;
	ValueType from = term->value.type, type = declaration->type;

	if (type == VALUE_UNKNOWN)
		return from == VALUE_UNKNOWN ? term_constant(at, VALUE_TEXT, NULL) : term;

	if (from == VALUE_TEXT && declaration->format != NULL && value_is_date(type))
		term = term_read_date(term, term_constant(at, VALUE_TEXT, declaration->format));
	else if (from == VALUE_TEXT && type == VALUE_MULTI && declaration->separator != NULL)
		term = term_apply(type, "string_to_array(@*)",
						  list_make2(term, term_constant(at, VALUE_TEXT, declaration->separator)));
	term = term_convert(term, type, CONVERT_LOOSELY);

	if (type == VALUE_NUMBER)
		return fit_number(term, declaration);
	if (type == VALUE_TEXT && declaration->length > 0)
		return term_apply(type, "hierroll.formula_fit(@*)",
						  list_make3(term, term_integer(at, declaration->length),
									 term_where((Position){at.origin, 0})));
	return term;
}

static void
append_term(StringInfo out, const Term *term)
{
	int used = 0;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (term->arguments == NIL)
	{
		appendStringInfoString(out, term->value.sql);
		return;
	}
	for (const char *next = term->value.sql; *next != '\0'; next++)
	{
		if (*next != '@')
			appendStringInfoChar(out, *next);
		else if (*++next == '?')
			append_term(out, term_where(term->at));
		else if (*next != '*')
		{
			int position = *next == '@' ? used++ : *next - '1';

			Assert(position >= 0 && position < list_length(term->arguments));
			append_term(out, list_nth(term->arguments, position));
		}
		else
			for (int i = 0; i < list_length(term->arguments); i++)
			{
				appendStringInfoString(out, i > 0 ? ", " : "");
				append_term(out, list_nth(term->arguments, i));
			}
	}
}

Operand
term_finish(const Term *term)
{
	Operand operand = term->value;
	StringInfoData out;

	if (term->arguments == NIL)
		return operand;
	initStringInfo(&out);
	append_term(&out, term);
	operand.sql = pstrdup(out.data);
	pfree(out.data);
	return operand;
}

Operand
operand_convert(Operand operand, const Declaration *declaration, const char *place)
{
	return term_finish(term_declare(
		term_from_operand(position_at_place(DIALECT_DPE, place), operand), declaration));
}

static Operand
cast_column(const char *sql, Oid from, ValueType type)
{
	return (Operand){from == value_type_oid(type) ? sql : psprintf("%s::%s", sql, sql_types[type]),
					 type};
}

Operand
operand_from_column(const char *sql, Oid type)
{
	Oid base = getBaseType(type);

	switch (base)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return (Operand){base == type ? sql : psprintf("%s::bigint", sql), VALUE_NUMBER, true};
		case NUMERICOID:
		case FLOAT4OID:
		case FLOAT8OID:
		case MONEYOID:
			return cast_column(sql, type, VALUE_NUMBER);
		case DATEOID:
			return cast_column(sql, type, VALUE_DATE);
		case TIMESTAMPTZOID:
			return cast_column(sql, type, VALUE_DATETIME);
		case TIMESTAMPOID:
			return (Operand){psprintf("(%s AT TIME ZONE 'UTC')", sql), VALUE_DATETIME};
		case TIMEOID:
			return (Operand){psprintf("to_char(%s::interval, 'HH24:MI:SS.MS\"Z\"')", sql),
							 VALUE_TEXT};
		default:
			return cast_column(sql, type, type_is_array(base) ? VALUE_MULTI : VALUE_TEXT);
	}
}
