/* Lists the dialects' functions and operators with their SQL, and chooses among overloads. */
#include "postgres.h"

#include "formula/function.h"

#define IN_BOTH (IN_DPE | IN_SAQL)
#define IN_EVERY_FORMULA (IN_BOTH | IN_RECIPE)
#define WINDOW FUNCTION_WINDOW, translate_window

#define ADD_DAYS(date, count) "hierroll.formula_add(" date ", " count ", @?)"
#define DAYS_BETWEEN(from, to) "extract(epoch FROM " to " - " from ") / 86400.00000000000000000000"
#define PART(name, date) "extract(" name " FROM " date ")"
#define FIRST_DAY(unit) "date_trunc('" unit "', @1::timestamp)::date"
#define LAST_DAY(unit, length)                                                                     \
	"((date_trunc('" unit "', @1::timestamp) + interval '" length "')::date - 1)"
#define SOUGHT(text) "nullif(" text ", '')"

/* Only \% and \_ are escapes, so no pattern is malformed. */
#define LIKE_PATTERN "regexp_replace(@2, E'\\\\\\\\(?![%_])', E'\\\\\\\\\\\\\\\\', 'g')"

/* A name with a space is ours: no formula can spell it. */
static const Function functions[] = {
	/* Operators */
	{"==", IN_ALL, "aa", 'b', "(@1 = @2)", 0, translate_comparison},
	{"!=", IN_ALL, "aa", 'b', "(@1 <> @2)", 0, translate_comparison},
	{"<", IN_ALL, "aa", 'b', "(@1 < @2)", 0, translate_comparison},
	{"<=", IN_ALL, "aa", 'b', "(@1 <= @2)", 0, translate_comparison},
	{">", IN_ALL, "aa", 'b', "(@1 > @2)", 0, translate_comparison},
	{">=", IN_ALL, "aa", 'b', "(@1 >= @2)", 0, translate_comparison},
	{"in", ~IN_DPE, "aa", 'b', NULL, 0, translate_in},
	{"includes", IN_SOQL, "aa", 'b', NULL, 0, translate_includes},
	{"like", IN_SAQL | IN_RECIPE, "et", 'b', "(@1 LIKE " LIKE_PATTERN ")"},
	{"like", IN_SOQL, "et", 'b', "(lower(@1) LIKE lower(" LIKE_PATTERN "))"},
	{"matches", IN_SAQL, "et", 'b', "(strpos(lower(@1), lower(" SOUGHT("@2") ")) > 0)"},
	{"is null", IN_ALL, "M", 'b', "(coalesce(cardinality(@1), 0) = 0)"},
	{"is null", IN_ALL, "a", 'b', "(@1 IS NULL)"},
	{"is not null", IN_ALL, "M", 'b', "(coalesce(cardinality(@1), 0) > 0)"},
	{"is not null", IN_ALL, "a", 'b', "(@1 IS NOT NULL)"},
	{"and", IN_ALL, "bb*", 'b', " AND ", 0, translate_logic},
	{"or", IN_ALL, "bb*", 'b', " OR ", 0, translate_logic},
	{"not", IN_ALL, "b", 'b', "(NOT @1)"},
	{"is not true", IN_ALL, "b", 'b', "(@1 IS NOT TRUE)"},
	{"+", IN_EVERY_FORMULA, "aa", 'n', NULL, 0, translate_plus},
	{"add values", IN_EVERY_FORMULA, "Di", 'd', ADD_DAYS("@1", "@2")},
	{"add values", IN_EVERY_FORMULA, "iD", 'd', ADD_DAYS("@2", "@1")},
	{"add values", IN_EVERY_FORMULA, "Sn", 's', ADD_DAYS("@1", "@2")},
	{"add values", IN_EVERY_FORMULA, "nS", 's', ADD_DAYS("@2", "@1")},
	{"add values", IN_EVERY_FORMULA, "nn", 'n', "(@1 + @2)"},
	{"-", IN_EVERY_FORMULA, "n", 'n', "(- @1)"},
	{"-", IN_EVERY_FORMULA, "DD", 'i', "hierroll.formula_days_between(@*, @?)"},
	{"-", IN_EVERY_FORMULA, "SS", 'n', "trim_scale(" DAYS_BETWEEN("@2", "@1") ")"},
	{"-", IN_EVERY_FORMULA, "Di", 'd', ADD_DAYS("@1", "- @2")},
	{"-", IN_EVERY_FORMULA, "Sn", 's', ADD_DAYS("@1", "- @2")},
	{"-", IN_EVERY_FORMULA, "nn", 'n', "(@1 - @2)"},
	{"*", IN_EVERY_FORMULA, "nn", 'n', "(@1 * @2)"},

	/* By itself numeric keeps 16 digits, which for a large quotient leaves no decimals. */
	{"/", IN_EVERY_FORMULA, "nn", 'n', "trim_scale((@1 + 0e-20) / nullif(@2, 0.0))"},
	{"as number", IN_ALL, "n", 'n', "@1"},
	{"period start", IN_ALL, "ui", 's', NULL, 0, translate_period_start},
	{"shift date", IN_SAQL, "siii", 's', "hierroll.formula_shift(@*)"},

	/* Choices */
	{"if", IN_DPE | IN_RECIPE, "baa", '=', NULL, 0, translate_searched_case},
	{"case when", IN_SAQL | IN_RECIPE, "baa*", '=', NULL, 0, translate_searched_case},
	{"case", IN_EVERY_FORMULA, "aaaa*", '=', NULL, 0, translate_simple_case},
	{"coalesce", IN_EVERY_FORMULA, "aa*", '=', "coalesce(@*)", 0, translate_choice},
	{"nullvalue", IN_DPE, "aa", '=', "coalesce(@*)", 0, translate_choice},
	{"blankvalue", IN_DPE | IN_RECIPE, "aa", '=', NULL, 0, translate_blank_value},
	{"min", IN_DPE, "aa*", '=', "least(@*)", 0, translate_extreme},
	{"max", IN_DPE, "aa*", '=', "greatest(@*)", 0, translate_extreme},
	{"isnull", IN_DPE | IN_RECIPE, "M", 'b', "(coalesce(cardinality(@1), 0) = 0)"},
	{"isnull", IN_DPE | IN_RECIPE, "a", 'b', "(@1 IS NULL)"},
	{"isblank", IN_DPE, "t", 'b', "(coalesce(@1, '') = '')"},

	/* Numbers */
	{"abs", IN_EVERY_FORMULA, "n", 'n', "abs(@1)"},
	{"ceil", IN_DPE, "n", 'n', "hierroll.formula_ceiling(@1)"},
	{"ceil", IN_SAQL | IN_RECIPE, "n", 'n', "ceil(@1)"},
	{"ceiling", IN_DPE, "n", 'n', "hierroll.formula_ceiling(@1)"},
	{"floor", IN_DPE, "n", 'n', "trunc(@1)"},
	{"floor", IN_SAQL | IN_RECIPE, "n", 'n', "floor(@1)"},
	{"round", IN_EVERY_FORMULA, "n", 'n', "round(@1)"},
	{"round", IN_EVERY_FORMULA, "ni", 'n', "round(@*)"},
	{"trunc", IN_EVERY_FORMULA, "n", 'n', "trunc(@1)"},
	{"trunc", IN_EVERY_FORMULA, "ni", 'n', "trunc(@*)"},
	{"sign", IN_EVERY_FORMULA, "n", 'n', "sign(@1)"},
	{"mod", IN_EVERY_FORMULA, "nn", 'n', "mod(@1, nullif(@2, 0.0))"},
	{"exp", IN_EVERY_FORMULA, "n", 'n', "trim_scale(hierroll.formula_exp(@1, @?))"},
	{"power", IN_EVERY_FORMULA, "nn", 'n', "trim_scale(hierroll.formula_power(@*, @?))"},
	{"sqrt", IN_EVERY_FORMULA, "n", 'n', "trim_scale(hierroll.formula_sqrt(@1))"},
	{"log", IN_EVERY_FORMULA, "n", 'n', "trim_scale(hierroll.formula_log(10.0, @1))"},
	{"log", IN_EVERY_FORMULA, "nn", 'n', "trim_scale(hierroll.formula_log(@*))"},
	{"value", IN_DPE, "v", 'n', "@1"},
	{"string_to_number", IN_SAQL, "t", 'n', "hierroll.formula_number(@1)"},
	{"number_to_string", IN_SAQL, "n", 't', "trim_scale(@1)::text"},
	{"number_to_string", IN_SAQL, "nt", 't', "hierroll.formula_text(@*)"},

	/* Text */
	{"text", IN_DPE | IN_RECIPE, "t", 't', "@1"},
	{"concat", IN_DPE, "tt*", 't', "concat(VARIADIC ARRAY[@*])"},
	{"len", IN_EVERY_FORMULA, "t", 'i', "length(@1)"},
	{"length", IN_DPE | IN_RECIPE, "t", 'i', "length(@1)"},
	{"upper", IN_EVERY_FORMULA, "t", 't', "upper(@1)"},
	{"lower", IN_EVERY_FORMULA, "t", 't', "lower(@1)"},
	{"trim", IN_EVERY_FORMULA, "t", 't', "btrim(@1)"},
	{"trim", IN_EVERY_FORMULA, "tt", 't', "btrim(@*)"},
	{"ltrim", IN_SAQL | IN_RECIPE, "t", 't', "ltrim(@1)"},
	{"ltrim", IN_SAQL | IN_RECIPE, "tt", 't', "ltrim(@*)"},
	{"rtrim", IN_SAQL | IN_RECIPE, "t", 't', "rtrim(@1)"},
	{"rtrim", IN_SAQL | IN_RECIPE, "tt", 't', "rtrim(@*)"},
	{"substitute", IN_DPE, "ttt", 't', "replace(@*)"},
	{"replace", IN_SAQL, "ttt", 't', "replace(@1, " SOUGHT("@2") ", @3)"},
	{"substr", IN_DPE | IN_RECIPE, "ti", 't', "hierroll.formula_dpe_substr(@*, 2147483647)"},
	{"substr", IN_DPE | IN_RECIPE, "tii", 't', "hierroll.formula_dpe_substr(@*)"},
	{"substr", IN_SAQL, "ti", 't', "hierroll.formula_saql_substr(@*, 2147483647)"},
	{"substr", IN_SAQL, "tii", 't', "hierroll.formula_saql_substr(@*)"},
	{"index_of", IN_SAQL, "tt", 'i', "hierroll.formula_index_of(@*, 1, 1)"},
	{"index_of", IN_SAQL, "tti", 'i', "hierroll.formula_index_of(@*, 1)"},
	{"index_of", IN_SAQL, "ttii", 'i', "hierroll.formula_index_of(@*)"},
	{"contains", IN_DPE | IN_NUMBERED, "ee", 'b', "(strpos(@*) > 0)"},
	{"begins", IN_DPE | IN_NUMBERED | IN_RECIPE, "ee", 'b', "starts_with(@*)"},
	{"ends", IN_DPE | IN_NUMBERED | IN_RECIPE, "ee", 'b', "starts_with(reverse(@1), reverse(@2))"},
	{"starts_with", IN_SAQL, "et", 'b', "starts_with(@1, " SOUGHT("@2") ")"},
	{"ends_with", IN_SAQL, "et", 'b',
	 "starts_with(reverse(lower(@1)), reverse(lower(" SOUGHT("@2") ")))"},
	{"ascii", IN_SAQL | IN_RECIPE, "t", 'i', "ascii(" SOUGHT("@1") ")"},
	{"chr", IN_SAQL, "i", 't', "hierroll.formula_chr(@1, @?)"},
	{"uuid", IN_DPE, "", 't', "gen_random_uuid()::text"},

	/* Multi-values */
	{"split", IN_DPE, "tt", 'm', "string_to_array(@*)"},
	{"sequence", IN_DPE | IN_RECIPE, "Ss", 'm', "hierroll.formula_sequence(@*, 1)"},
	{"sequence", IN_DPE | IN_RECIPE, "Ssi", 'm', "hierroll.formula_sequence(@*)"},
	{"sequence", IN_DPE | IN_RECIPE, "nn", 'm', "hierroll.formula_sequence(@*, 1.0)"},
	{"sequence", IN_DPE | IN_RECIPE, "nnn", 'm', "hierroll.formula_sequence(@*)"},
	{"explode", IN_DPE | IN_RECIPE, "m", 't', "unnest(@1)", FUNCTION_OUTERMOST},
	{"mv_to_string", IN_SAQL, "mt", 't', "nullif(array_to_string(@*), '')"},

	/* Dates */
	{"now", IN_EVERY_FORMULA, "", 's', "now()"},
	{"today", IN_DPE, "", 'd', "(now() AT TIME ZONE 'UTC')::date"},
	{"date", IN_BOTH, "iii", 'd', "hierroll.formula_date(@*, @?)"},
	{"datevalue", IN_DPE, "d", 'd', "@1"},
	{"day_only", IN_SOQL, "d", 'd', "@1"},
	{"datetimevalue", IN_DPE, "s", 's', "@1"},
	{"toDate", IN_SAQL, "a", 's', NULL, 0, translate_to_date},
	{"toDate", IN_SAQL, "ap", 's', NULL, 0, translate_to_date},
	{"toString", IN_SAQL, "t", 't', "@1"},
	{"toString", IN_SAQL, "sp", 't', "hierroll.formula_text(@*, @?)"},
	{"date_to_string", IN_SAQL, "sp", 't', "hierroll.formula_text(@*, @?)"},
	{"date_to_epoch", IN_SAQL, "s", 'n', "floor(" PART("epoch", "@1") ")"},
	{"year", IN_EVERY_FORMULA, "d", 'n', PART("year", "@1")},
	{"month", IN_EVERY_FORMULA, "d", 'n', PART("month", "@1")},
	{"day", IN_EVERY_FORMULA, "d", 'n', PART("day", "@1")},
	{"calendar_year", IN_SOQL, "d", 'n', PART("year", "@1")},
	{"calendar_quarter", IN_SOQL, "d", 'n', PART("quarter", "@1")},
	{"calendar_month", IN_SOQL, "d", 'n', PART("month", "@1")},
	{"fiscal_year", IN_SOQL, "d", 'n', "_Year_Fiscal", 0, translate_date_part},
	{"fiscal_quarter", IN_SOQL, "d", 'n', "_Quarter_Fiscal", 0, translate_date_part},
	{"fiscal_month", IN_SOQL, "d", 'n', "_Month_Fiscal", 0, translate_date_part},
	{"hour_in_day", IN_SOQL, "s", 'n', "_Hour", 0, translate_date_part},
	{"week_in_month", IN_SOQL, "d", 'n', "ceil(" PART("day", "@1") " / 7.0)"},
	{"week_in_year", IN_SOQL, "d", 'n', "ceil(" PART("doy", "@1") " / 7.0)"},
	{"weekday", IN_DPE, "d", 'n', "(" PART("dow", "@1") " + 1::numeric)"},
	{"day_in_week", IN_SAQL | IN_SOQL, "d", 'n', "(" PART("dow", "@1") " + 1::numeric)"},
	{"day_in_month", IN_SAQL | IN_SOQL, "d", 'n', PART("day", "@1")},
	{"day_in_year", IN_SAQL | IN_SOQL, "d", 'n', PART("doy", "@1")},
	{"month_days", IN_SAQL, "d", 'n', PART("day", LAST_DAY("month", "1 month"))},
	{"week_first_day", IN_SAQL, "d", 'd', "(date_trunc('week', (@1 + 1)::timestamp)::date - 1)"},
	{"week_last_day", IN_SAQL, "d", 'd', "(date_trunc('week', (@1 + 1)::timestamp)::date + 5)"},
	{"month_first_day", IN_SAQL, "d", 'd', FIRST_DAY("month")},
	{"month_last_day", IN_SAQL, "d", 'd', LAST_DAY("month", "1 month")},
	{"quarter_first_day", IN_SAQL, "d", 'd', FIRST_DAY("quarter")},
	{"quarter_last_day", IN_SAQL, "d", 'd', LAST_DAY("quarter", "3 months")},
	{"year_first_day", IN_SAQL, "d", 'd', FIRST_DAY("year")},
	{"year_last_day", IN_SAQL, "d", 'd', LAST_DAY("year", "1 year")},
	{"adddays", IN_DPE, "Di", 'd', ADD_DAYS("@1", "@2")},
	{"adddays", IN_DPE, "si", 's', ADD_DAYS("@1", "@2")},
	{"addmonths", IN_DPE, "Di", 'd', "hierroll.formula_add_months(@1::timestamp, @2, @?)::date"},
	{"addmonths", IN_DPE, "si", 's',
	 "(hierroll.formula_add_months(@1 AT TIME ZONE 'UTC', @2, @?) AT TIME ZONE 'UTC')"},
	{"datediff", IN_DPE | IN_RECIPE, "dd", 'i', "hierroll.formula_days_between(@*, @?)"},
	{"monthdiff", IN_DPE, "dd", 'n', "hierroll.formula_months_between(@2, @1)"},
	{"daysBetween", IN_SAQL, "ss", 'n', "trunc(" DAYS_BETWEEN("@1", "@2") ")"},
	{"date_diff", IN_SAQL, "uss", 'i', "hierroll.formula_date_diff(@*, @?)"},

	/* Other rows */
	{"rownumber", IN_DPE, "", 'i', "pg_catalog.row_number()", WINDOW},
	{"rank", IN_DPE | IN_RECIPE, "", 'i', "pg_catalog.rank()", FUNCTION_PEERS | WINDOW},
	{"denserank", IN_DPE, "", 'i', "pg_catalog.dense_rank()", FUNCTION_PEERS | WINDOW},
	{"lag", IN_DPE | IN_RECIPE, "a", '=', "pg_catalog.lag(@*)", FUNCTION_PREVIOUS | WINDOW},
	{"lag", IN_DPE | IN_RECIPE, "ai", '=', "pg_catalog.lag(@*)"},
	{"lag", IN_DPE | IN_RECIPE, "aia", '=', "pg_catalog.lag(@*)"},
	{"lead", IN_DPE | IN_RECIPE, "a", '=', "pg_catalog.lead(@*)", WINDOW},
	{"lead", IN_DPE | IN_RECIPE, "ai", '=', "pg_catalog.lead(@*)"},
	{"lead", IN_DPE | IN_RECIPE, "aia", '=', "pg_catalog.lead(@*)"},
	{"previous", IN_SAQL, "a", '=', "pg_catalog.lag(@1)", FUNCTION_PREVIOUS | WINDOW},
	{"next", IN_SAQL, "a", '=', "pg_catalog.lead(@1)", WINDOW},
	{"first", IN_SAQL, "a", '=', "pg_catalog.first_value(@1)", WINDOW},
	{"current", IN_SAQL | IN_RECIPE, "a", '=', "@1"},
	{NULL},
};

static bool
is_overload(const Function *function, Dialect dialect, const char *name)
{
	return (function->dialects & (1 << dialect)) && pg_strcasecmp(function->name, name) == 0;
}

const Function *
function_find(Dialect dialect, const char *name)
{
	static const Function *const tables[] = {functions, recipe_functions};

	for (int i = 0; i < lengthof(tables); i++)
		for (const Function *function = tables[i]; function->name != NULL; function++)
			if (is_overload(function, dialect, name))
				return function;
	return NULL;
}

static const Function *
next_overload(const Function *function, Dialect dialect)
{
	const Function *next = function + 1;

	return next->name != NULL && is_overload(next, dialect, function->name) ? next : NULL;
}

static bool
takes(const Function *function, int count)
{
	int letters = strcspn(function->signature, "*");

	return function->signature[letters] == '*' ? count >= letters - 1 : count == letters;
}

List *
function_overloads(const Function *first, Dialect dialect, int count)
{
	List *overloads = NIL;

	for (const Function *function = first; function; function = next_overload(function, dialect))
		if (takes(function, count))
			overloads = lappend(overloads, unconstify(Function *, function));
	return overloads;
}

char
function_letter(const Function *function, int position)
{
	Assert(function->signature[0] != '\0');
	return function->signature[Min(position, strcspn(function->signature, "*") - 1)];
}

ValueType
function_letter_type(char letter)
{
	switch (pg_ascii_tolower(letter))
	{
		case 't':
		case 'p':
		case 'u':
			return VALUE_TEXT;
		case 'n':
		case 'v':
		case 'i':
			return VALUE_NUMBER;
		case 'b':
			return VALUE_BOOLEAN;
		case 'd':
			return VALUE_DATE;
		case 's':
			return VALUE_DATETIME;
		case 'm':
			return VALUE_MULTI;
		default:
			return VALUE_UNKNOWN;
	}
}

static bool
fits(const Function *function, List *terms)
{
	ListCell *cell;

	foreach (cell, terms)
	{
		ValueType type = ((Term *) lfirst(cell))->value.type;
		char letter = function_letter(function, foreach_current_index(cell));

		if ((letter == 'D' && type != VALUE_DATE) || (letter == 'M' && type != VALUE_MULTI) ||
			(letter == 'N' && type != VALUE_NUMBER) || (letter == 'S' && !value_is_date(type)))
			return false;
	}
	return true;
}

const Function *
function_choose(List *overloads, List *terms)
{
	ListCell *cell;

	/* make_call has checked the number of arguments. */
	Assert(overloads != NIL);
	foreach (cell, overloads)
		if (fits(lfirst(cell), terms))
			return lfirst(cell);
	return llast(overloads);
}

bool
reads_previous_field(const Formula *formula)
{
	return formula->kind == FORMULA_CALL && (formula->function->flags & FUNCTION_PREVIOUS) &&
		   list_length(formula->arguments) == 1 &&
		   ((Formula *) linitial(formula->arguments))->kind == FORMULA_FIELD;
}
