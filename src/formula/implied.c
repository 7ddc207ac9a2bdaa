/* The columns that CRM Analytics adds to each date field, such as CloseDate_Year. */
#include "postgres.h"

#include "formula/function.h"

/*
 * In a template, @1 is the date, @2 the fiscal offset and @3 the first day of the week. @4 is 1 if
 * a fiscal year is named by the year in which it ends.
 */
#define UTC "(@1 AT TIME ZONE 'UTC')"
#define FISCAL "(" UTC " - make_interval(months => @2))"

typedef struct ImpliedColumn
{
	const char *suffix;
	ValueType type;
	const char *template;
} ImpliedColumn;

static const ImpliedColumn columns[] = {
	{"_sec_epoch", VALUE_NUMBER, "floor(extract(epoch FROM @1))"},
	{"_day_epoch", VALUE_NUMBER,
	 "hierroll.formula_days_between(" UTC "::date, '1970-01-01', @?)::numeric"},
	{"_Year", VALUE_TEXT, "to_char(" UTC ", 'YYYY')"},
	{"_Quarter", VALUE_TEXT, "to_char(" UTC ", 'Q')"},
	{"_Month", VALUE_TEXT, "to_char(" UTC ", 'MM')"},
	{"_Week", VALUE_TEXT, "to_char(hierroll.formula_week(@1, 0, @3, @?), 'FM00')"},
	{"_Day", VALUE_TEXT, "to_char(" UTC ", 'DD')"},
	{"_Hour", VALUE_TEXT, "to_char(" UTC ", 'HH24')"},
	{"_Minute", VALUE_TEXT, "to_char(" UTC ", 'MI')"},
	{"_Second", VALUE_TEXT, "to_char(" UTC ", 'SS')"},
	{"_Year_Fiscal", VALUE_TEXT, "to_char(" FISCAL " + make_interval(years => @4), 'YYYY')"},
	{"_Quarter_Fiscal", VALUE_TEXT, "to_char(" FISCAL ", 'Q')"},
	{"_Month_Fiscal", VALUE_TEXT, "to_char(" FISCAL ", 'MM')"},
	{"_Week_Fiscal", VALUE_TEXT, "to_char(hierroll.formula_week(@1, @2, @3, @?), 'FM00')"},
};

static const ImpliedColumn *
column_at_end(const char *name)
{
	size_t length = strlen(name);

	for (int i = 0; i < lengthof(columns); i++)
		if (length >= strlen(columns[i].suffix) &&
			strcmp(name + length - strlen(columns[i].suffix), columns[i].suffix) == 0)
			return &columns[i];
	return NULL;
}

char *
implied_column_base(const char *name)
{
	const ImpliedColumn *column = column_at_end(name);

	return column != NULL ? pnstrdup(name, strlen(name) - strlen(column->suffix)) : NULL;
}

ValueType
implied_column_type(const char *name)
{
	return column_at_end(name)->type;
}

Calendar
fiscal_calendar(const FormulaScope *scope, Calendar calendar, Position at)
{
	if (calendar.has_fiscal_year)
		return calendar;
	if (scope->fiscal_year_starts == 0)
		formula_error(
			at, ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
			"the document does not give the fiscal year that is used",
			"Import it again with the year's first month, as in fiscal_year_starts => 2.");
	calendar.fiscal_month_offset = scope->fiscal_year_starts - 1;
	calendar.has_fiscal_year = true;
	return calendar;
}

Term *
term_implied_column(const FormulaScope *scope, Term *date, const char *suffix)
{
	const ImpliedColumn *column = column_at_end(suffix);
	Calendar calendar = date->value.calendar;
	bool named_by_end;
	Term *part;

	Assert(column != NULL);
	if (strstr(suffix, "_Fiscal") != NULL)
		calendar = fiscal_calendar(scope, calendar, date->at);
	named_by_end = calendar.fiscal_month_offset != 0 && !calendar.named_by_start;
	part = term_apply(column->type, column->template,
					  list_make4(term_convert(date, VALUE_DATETIME, CONVERT_ARGUMENT),
								 term_integer(date->at, calendar.fiscal_month_offset),
								 term_integer(date->at, calendar.first_day_of_week),
								 term_integer(date->at, named_by_end)));

	part->is_date_part = true;
	return part;
}

Term *
translate_date_part(Translator *translator, const Formula *call, ValueType wanted)
{
	Term *date = translate_formula(translator, linitial(call->arguments), VALUE_UNKNOWN);

	return term_wrap(VALUE_NUMBER, "@1::numeric",
					 term_implied_column(translator->scope, date, call->function->sql));
}

Term *
translate_implied_column(Translator *translator, const Formula *call, ValueType wanted)
{
	return term_implied_column(
		translator->scope, translate_formula(translator, linitial(call->arguments), VALUE_UNKNOWN),
		((Formula *) lsecond(call->arguments))->text);
}
