/* One precedence-climbing parser for all dialects. dialect.h says how they differ. */
#include "postgres.h"

#include "miscadmin.h"

#include "formula/calendar.h"
#include "formula/function.h"
#include "formula/lexer.h"
#include "pg/strings.h"

typedef enum Precedence
{
	BINDS_OR,
	BINDS_AND,
	BINDS_NOT,
	BINDS_COMPARISON,
	BINDS_SUM,
	BINDS_PRODUCT,
	BINDS_SIGN,
	BINDS_POWER,
} Precedence;

typedef struct Infix
{
	const char *token;
	int dialects;
	Precedence precedence;
	const char *function;
} Infix;

static const Infix infixes[] = {
	{"or", IN_ALL, BINDS_OR, "or"},
	{"||", IN_DPE | IN_SAQL | IN_NUMBERED, BINDS_OR, "or"},
	{"and", IN_ALL, BINDS_AND, "and"},
	{"&&", IN_DPE | IN_SAQL | IN_NUMBERED, BINDS_AND, "and"},
	{"==", IN_DPE | IN_SAQL | IN_RECIPE, BINDS_COMPARISON, "=="},
	{"=", IN_DPE | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, "=="},
	{"!=", IN_DPE | IN_SAQL | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, "!="},
	{"<>", IN_DPE | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, "!="},
	{"<", IN_DPE | IN_SAQL | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, "<"},
	{"<=", IN_DPE | IN_SAQL | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, "<="},
	{">", IN_DPE | IN_SAQL | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, ">"},
	{">=", IN_DPE | IN_SAQL | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, ">="},
	{"is", IN_SAQL | IN_RECIPE, BINDS_COMPARISON, "is"},
	{"not", IN_SAQL | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, "not"},
	{"in", IN_SAQL | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, "in"},
	{"like", IN_SAQL | IN_SOQL | IN_RECIPE, BINDS_COMPARISON, "like"},
	{"matches", IN_SAQL, BINDS_COMPARISON, "matches"},
	{"between", IN_RECIPE, BINDS_COMPARISON, "between"},
	{"includes", IN_SOQL, BINDS_COMPARISON, "includes"},
	{"excludes", IN_SOQL, BINDS_COMPARISON, "excludes"},
	{"+", IN_DPE | IN_SAQL | IN_RECIPE, BINDS_SUM, "+"},
	{"-", IN_DPE | IN_SAQL | IN_RECIPE, BINDS_SUM, "-"},
	{"||", IN_RECIPE, BINDS_SUM, "concat"},
	{"&", IN_DPE, BINDS_SUM, "concat"},
	{"*", IN_DPE | IN_SAQL | IN_RECIPE, BINDS_PRODUCT, "*"},
	{"/", IN_DPE | IN_SAQL | IN_RECIPE, BINDS_PRODUCT, "/"},
	{"%", IN_DPE | IN_SAQL | IN_RECIPE, BINDS_PRODUCT, "mod"},
	{"^", IN_DPE, BINDS_POWER, "power"},
};

typedef struct Parser
{
	Dialect dialect;
	const DialectTraits *traits;
	Lexer lexer;
	Token token; /* the next one */
	int depth;
	List *criteria; /* what the numbers of a numbered condition stand for */
	List *numbers;
} Parser;

static Formula *parse_expression(Parser *parser, Precedence lowest);

static Token
advance(Parser *parser)
{
	Token token = parser->token;

	CHECK_FOR_INTERRUPTS();
	parser->token = lexer_next(&parser->lexer);
	return token;
}

static bool
next_is(const Parser *parser, const char *text)
{
	return (parser->token.kind == TOKEN_WORD || parser->token.kind == TOKEN_SYMBOL) &&
		   pg_strcasecmp(parser->token.text, text) == 0;
}

static bool
skip(Parser *parser, const char *text)
{
	if (!next_is(parser, text))
		return false;
	advance(parser);
	return true;
}

static NORETURN void
expected(Token found, const char *what, const char *hint)
{
	formula_error(found.at, ERRCODE_SYNTAX_ERROR, psprintf("syntax error: expected %s", what),
				  hint);
}

static void
require(Parser *parser, const char *text)
{
	if (!skip(parser, text))
		expected(parser->token, psprintf("\"%s\"", text), NULL);
}

static const Infix *
next_infix(const Parser *parser)
{
	for (int i = 0; i < lengthof(infixes); i++)
		if ((infixes[i].dialects & (1 << parser->dialect)) && next_is(parser, infixes[i].token))
			return &infixes[i];
	return NULL;
}

/* SOQL's logic has no unknown: what is not true is false. */
static Formula *
negate(const Parser *parser, Position at, Formula *test)
{
	if (parser->traits->lacks_booleans)
		return make_unless(at, test);
	return make_call(at, "not", list_make1(test));
}

/* What follows `items`, which may be none, up to and with the closing bracket. */
static List *
parse_items(Parser *parser, List *items, const char *closer)
{
	if (items == NIL && !next_is(parser, closer))
		items = list_make1(parse_expression(parser, BINDS_OR));
	while (skip(parser, ","))
		items = lappend(items, parse_expression(parser, BINDS_OR));
	require(parser, closer);
	return items;
}

/* SAQL's [a, b], [a..b], [a..], [..b] and [dateRange(...)], after the opening bracket. */
static Formula *
parse_bracketed(Parser *parser, Position at)
{
	Formula *first = NULL, *last = NULL;

	if (!next_is(parser, "..") && !next_is(parser, "]"))
		first = parse_expression(parser, BINDS_OR);
	if (first != NULL && first->kind == FORMULA_RANGE && skip(parser, "]"))
		return first;
	if (!skip(parser, ".."))
		return make_formula(FORMULA_LIST, at, NULL,
							parse_items(parser, first ? list_make1(first) : NIL, "]"));
	if (first == NULL || !next_is(parser, "]"))
		last = parse_expression(parser, BINDS_OR);
	require(parser, "]");
	return saql_date_range(at, first, last);
}

/* Both forms, after the word "case". */
static Formula *
parse_case(Parser *parser, Position at)
{
	bool has_subject = !next_is(parser, "when");
	List *arguments = has_subject ? list_make1(parse_expression(parser, BINDS_OR)) : NIL;

	require(parser, "when");
	do
	{
		arguments = lappend(arguments, parse_expression(parser, BINDS_OR));
		require(parser, "then");
		arguments = lappend(arguments, parse_expression(parser, BINDS_OR));
	} while (skip(parser, "when"));
	if (skip(parser, "else"))
		arguments = lappend(arguments, parse_expression(parser, BINDS_OR));
	require(parser, "end");
	return make_call(at, has_subject ? "case" : "case when", arguments);
}

static Formula *
parse_word(Parser *parser)
{
	static const char *const reserved[] = {"and", "or", "when", "then", "else", "end"};
	Token token = parser->token;
	const DialectTraits *traits = parser->traits;

	if (skip(parser, "null"))
		return make_constant(token.at, VALUE_UNKNOWN, NULL);
	if (next_is(parser, "true") || next_is(parser, "false"))
		return make_constant(token.at, traits->lacks_booleans ? VALUE_TEXT : VALUE_BOOLEAN,
							 advance(parser).text);
	if (traits->has_case_expression && skip(parser, "case"))
		return parse_case(parser, token.at);
	if (!traits->has_braces)
		for (int i = 0; i < lengthof(reserved); i++)
			if (next_is(parser, reserved[i]))
				expected(token, "a value", NULL);

	advance(parser);
	if (skip(parser, "("))
	{
		List *arguments = parse_items(parser, NIL, ")");

		if (traits->has_brackets && pg_strcasecmp(token.text, "dateRange") == 0)
			return saql_fixed_range(token.at, arguments);
		return make_call(token.at, token.text, arguments);
	}
	if (traits->has_intervals && (pg_strcasecmp(token.text, "current_date") == 0 ||
								  pg_strcasecmp(token.text, "current_timestamp") == 0))
		return make_call(token.at, token.text, NIL);
	if (traits->has_braces)
		expected(token, "a value", "A field's name goes in braces, and text in double quotes.");
	return make_formula(FORMULA_FIELD, token.at, token.text, NIL);
}

static Formula *
parse_criterion_number(Parser *parser)
{
	Token token = advance(parser);
	Formula *found = NULL;
	ListCell *criterion, *number;
	char *end;
	long wanted = strtol(token.text, &end, 10);

	if (token.kind != TOKEN_NUMBER || *end != '\0')
		expected(token, "the number of a criterion", "Write a condition such as 1 AND (2 OR 3).");
	forboth (criterion, parser->criteria, number, parser->numbers)
	{
		if (lfirst_int(number) != wanted)
			continue;
		if (found != NULL)
			formula_error(token.at, ERRCODE_SYNTAX_ERROR,
						  psprintf("several criteria have the number %s", token.text),
						  "Give each criterion a sequence of its own.");
		found = lfirst(criterion);
	}
	if (found == NULL)
		formula_error(token.at, ERRCODE_SYNTAX_ERROR,
					  psprintf("no criterion has the number %s", token.text),
					  "The condition refers to criteria by their sequence.");
	return found;
}

static Formula *
parse_quoted_field(Parser *parser)
{
	Token token = advance(parser);
	Formula *field = make_formula(FORMULA_FIELD, token.at, token.text, NIL);

	field->may_be_text = parser->traits->quoted_name_may_be_text;
	return field;
}

static Formula *
parse_operand(Parser *parser)
{
	Token token = parser->token;
	const DialectTraits *traits = parser->traits;

	if (skip(parser, "("))
	{
		Formula *inner = parse_expression(parser, BINDS_OR);

		require(parser, ")");
		return inner;
	}

	if (!traits->not_is_function && (skip(parser, "not") || skip(parser, "!")))
		return negate(parser, token.at, parse_expression(parser, BINDS_NOT));
	if (skip(parser, "!"))
		return negate(parser, token.at, parse_expression(parser, BINDS_SIGN));
	if (traits->has_numbered_operands)
		return parse_criterion_number(parser);
	if (skip(parser, "-") || skip(parser, "+"))
	{
		Formula *operand = parse_expression(parser, BINDS_SIGN);

		if (token.text[0] == '-' && operand->type == VALUE_NUMBER && operand->text[0] != '-')
			return make_constant(token.at, VALUE_NUMBER, psprintf("-%s", operand->text));
		return make_call(token.at, token.text[0] == '-' ? "-" : "as number", list_make1(operand));
	}
	if (traits->has_brackets && skip(parser, "["))
		return parse_bracketed(parser, token.at);

	switch (token.kind)
	{
		case TOKEN_NUMBER:
			return make_constant(token.at, VALUE_NUMBER, advance(parser).text);
		case TOKEN_STRING:
			return make_constant(token.at, VALUE_TEXT, advance(parser).text);
		case TOKEN_FIELD:
			return parse_quoted_field(parser);
		case TOKEN_VARIABLE:
			return make_formula(FORMULA_VARIABLE, token.at, advance(parser).text, NIL);
		case TOKEN_WORD:
			return parse_word(parser);
		default:
			expected(token, "a value", NULL);
	}
}

/* SOQL compares a field with a constant, never with another field. */
static Formula *
parse_soql_value(Parser *parser)
{
	Formula *value = parse_expression(parser, BINDS_SIGN);
	Formula *range;

	if (value->kind != FORMULA_FIELD)
		return value;
	if ((range = soql_date_range(value->at, value->text)) == NULL)
		return make_formula(FORMULA_UNSUPPORTED, value->at, psprintf("literal %s", value->text),
							NIL);
	return range;
}

static Formula *
parse_soql_list(Parser *parser)
{
	Position at = parser->token.at;
	List *values = NIL;

	require(parser, "(");
	if (next_is(parser, "select"))
	{
		for (int open = 1; open > 0; advance(parser))
		{
			if (parser->token.kind == TOKEN_END)
				expected(parser->token, "\")\"", NULL);
			open += next_is(parser, "(") - next_is(parser, ")");
		}
		return make_formula(FORMULA_UNSUPPORTED, at, "SOQL subquery", NIL);
	}
	do
		values = lappend(values, parse_soql_value(parser));
	while (skip(parser, ","));
	require(parser, ")");
	return make_formula(FORMULA_LIST, at, NULL, values);
}

static Formula *
parse_between(Parser *parser, Formula *value, Position at)
{
	Formula *low = parse_expression(parser, BINDS_SUM);
	Formula *high;

	require(parser, "and");
	high = parse_expression(parser, BINDS_SUM);
	return make_call(at, "and",
					 list_make2(make_call(at, ">=", list_make2(value, low)),
								make_call(at, "<=", list_make2(value, high))));
}

static Formula *
parse_right_side(Parser *parser, const char *function)
{
	bool takes_list = strcmp(function, "in") == 0 || strcmp(function, "includes") == 0;
	Position at = parser->token.at;

	if (parser->traits->compares_with_constants)
		return takes_list ? parse_soql_list(parser) : parse_soql_value(parser);
	if (!takes_list || !parser->traits->has_parenthesized_lists)
		return parse_expression(parser, BINDS_SUM);
	require(parser, "(");
	return make_formula(FORMULA_LIST, at, NULL, parse_items(parser, NIL, ")"));
}

/* What follows a comparison's operator. */
static Formula *
parse_comparison(Parser *parser, Formula *left, const char *function, Position at)
{
	bool negated = strcmp(function, "not") == 0;
	Formula *test;

	if (strcmp(function, "is") == 0)
	{
		function = skip(parser, "not") ? "is not null" : "is null";
		require(parser, "null");
		return make_call(at, function, list_make1(left));
	}
	if (negated)
	{
		if (next_infix(parser) == NULL ||
			(!next_is(parser, "in") && !next_is(parser, "like") && !next_is(parser, "between")))
			expected(parser->token, "\"in\" or \"like\"", NULL);
		function = next_infix(parser)->function;
		advance(parser);
	}
	else if (strcmp(function, "excludes") == 0)
	{
		function = "includes";
		negated = true;
	}
	else if (strcmp(function, "!=") == 0 && parser->traits->lacks_booleans)
	{
		function = "==";
		negated = true;
	}

	if (strcmp(function, "between") == 0)
		test = parse_between(parser, left, at);
	else
		test = make_call(at, function, list_make2(left, parse_right_side(parser, function)));
	return negated ? negate(parser, at, test) : test;
}

/* Whether a count and a unit of time come next. `token` is the first, and `rest` follows it. */
static bool
is_span(Token token, Lexer rest)
{
	if (token.kind == TOKEN_SYMBOL && strcmp(token.text, "-") == 0)
		token = lexer_next(&rest);
	if (token.kind != TOKEN_NUMBER && token.kind != TOKEN_STRING)
		return false;
	token = lexer_next(&rest);
	return token.kind == TOKEN_WORD && date_unit_find(token.text) != NULL;
}

/* A field may have the name Interval. */
static bool
next_is_interval(const Parser *parser)
{
	Lexer rest = parser->lexer;
	Token first;

	if (!parser->traits->has_intervals || !next_is(parser, "interval"))
		return false;
	first = lexer_next(&rest);
	return is_span(first, rest);
}

/* INTERVAL 1 YEAR 2 MONTHS, after a date and its sign. */
static Formula *
parse_interval(Parser *parser, Formula *date, bool subtracts)
{
	Position at = advance(parser).at;

	do
	{
		Formula *count = parse_operand(parser);
		const DateUnit *unit = date_unit_find(advance(parser).text);

		if (unit == NULL)
			expected(parser->token, "a unit of time", NULL);
		if (subtracts)
			count = make_call(at, "-", list_make1(count));
		date = make_call(at, unit->seconds % SECS_PER_DAY == 0 ? "add whole days" : "add time",
						 list_make4(date, count, make_integer(at, unit->months),
									make_integer(at, unit->seconds)));
	} while (is_span(parser->token, parser->lexer));
	return date;
}

static Formula *
parse_expression(Parser *parser, Precedence lowest)
{
	const Infix *infix;
	Formula *left;

	check_formula_depth(parser->token.at, parser->depth++);
	left = parse_operand(parser);
	while ((infix = next_infix(parser)) != NULL && infix->precedence >= lowest)
	{
		Position at = advance(parser).at;
		List *operands;

		if (infix->precedence == BINDS_COMPARISON)
		{
			left = parse_comparison(parser, left, infix->function, at);
			continue;
		}
		if ((strcmp(infix->token, "+") == 0 || strcmp(infix->token, "-") == 0) &&
			next_is_interval(parser))
		{
			left = parse_interval(parser, left, infix->token[0] == '-');
			continue;
		}
		operands = list_make2(left, parse_expression(parser, infix->precedence + 1));

		/* A run of ANDs, ORs or joined texts is one call, so that its length is no depth. */
		while ((infix->precedence <= BINDS_AND || strcmp(infix->token, "||") == 0) &&
			   next_infix(parser) == infix)
		{
			advance(parser);
			operands = lappend(operands, parse_expression(parser, infix->precedence + 1));
		}
		left = make_call(at, infix->function, operands);
	}
	parser->depth--;
	return left;
}

static Formula *
parse(Parser *parser, const char *text, const char *place)
{
	Origin *origin = palloc(sizeof(Origin));
	Formula *formula;

	*origin = (Origin){parser->dialect, pstrdup(text), pstrdup(place)};
	check_formula_size((Position){origin, 0}, strlen(text));
	parser->traits = dialect_traits(parser->dialect);
	if (parser->traits->is_compact)
		return parse_compact_filter(origin);

	parser->lexer = (Lexer){origin->text, {origin, 1}};
	advance(parser);
	formula = parse_expression(parser, BINDS_OR);
	if (parser->traits->has_brackets)
		skip(parser, ";");
	if (parser->token.kind != TOKEN_END)
		expected(parser->token, "an operator or the end of the formula", NULL);
	return formula;
}

Formula *
formula_parse(Dialect dialect, const char *text, const char *place)
{
	return parse(&(Parser){.dialect = dialect}, text, place);
}

Formula *
formula_parse_numbered(const char *condition, List *criteria, List *numbers, const char *place)
{
	Position at = position_at_place(DIALECT_NUMBERED, place);

	check_formula_names(at, list_length(criteria));
	if (condition != NULL && *trim_space(condition, strlen(condition)) != '\0')
		return parse(&(Parser){DIALECT_NUMBERED, .criteria = criteria, .numbers = numbers},
					 condition, place);
	if (criteria == NIL)
		return make_constant(at, VALUE_BOOLEAN, "true");
	return make_call(at, "and", criteria);
}
