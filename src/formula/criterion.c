/* Filters that come as a field, an operator and values, rather than as an expression. */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "parser/scansup.h"

#include "formula/tree.h"

typedef struct Comparison
{
	const char *name;
	const char *function;
	bool negated;
} Comparison;

static const Comparison dpe_comparisons[] = {
	{"Equals", "=="},
	{"NotEquals", "==", true},
	{"GreaterThan", ">"},
	{"GreaterThanOrEquals", ">="},
	{"GreaterThanOrEqual", ">="},
	{"LessThan", "<"},
	{"LessThanOrEquals", "<="},
	{"LessThanOrEqual", "<="},
	{"StartsWith", "begins"},
	{"EndsWith", "ends"},
	{"Contains", "contains"},
	{"DoesNotContain", "contains", true},
	{"IsNull", "is null"},
	{"IsNotNull", "is not null"},
	{"In", "in"},
	{"NotIn", "in", true},
	{NULL},
};

static const Comparison soql_comparisons[] = {
	{"=", "=="},
	{"!=", "==", true},
	{"<>", "==", true},
	{"<", "<"},
	{"<=", "<="},
	{">", ">"},
	{">=", ">="},
	{"LIKE", "like"},
	{"NOT LIKE", "like", true},
	{"IN", "in"},
	{"NOT IN", "in", true},
	{"INCLUDES", "includes"},
	{"EXCLUDES", "includes", true},
	{NULL},
};

static const Comparison *
find_comparison(const Comparison *table, const char *name)
{
	for (; table->name != NULL; table++)
		if (pg_strcasecmp(table->name, name) == 0)
			return table;
	return NULL;
}

static Formula *
unsupported_operator(Position at, const char *name, Formula *field)
{
	return make_formula(FORMULA_UNSUPPORTED, at, psprintf("operator \"%s\"", name),
						list_make1(field));
}

static Formula *
make_test(Position at, const Comparison *comparison, List *operands)
{
	Formula *test = make_call(at, comparison->function, operands);

	return comparison->negated ? make_unless(at, test) : test;
}

static Formula *
list_of_texts(Position at, List *texts)
{
	List *constants = NIL;
	ListCell *cell;

	foreach (cell, texts)
		constants = lappend(constants, make_constant(at, VALUE_TEXT, lfirst(cell)));
	return make_formula(FORMULA_LIST, at, NULL, constants);
}

Formula *
formula_criterion(const char *field, const char *comparison, Formula *value, const char *place)
{
	Position at = position_at_place(DIALECT_NUMBERED, place);
	const Comparison *found = find_comparison(dpe_comparisons, comparison);
	Formula *subject = make_formula(FORMULA_FIELD, at, field, NIL);

	if (found == NULL)
		return unsupported_operator(at, comparison, subject);
	if (strncmp(found->function, "is ", 3) == 0)
		return make_test(at, found, list_make1(subject));
	if (value == NULL)
		formula_error(at, ERRCODE_SYNTAX_ERROR,
					  psprintf("operator %s on field \"%s\" has no value", found->name, field),
					  "Give a value or an input variable, or use IsNull.");
	if (strcmp(found->function, "in") == 0 && value->type == VALUE_TEXT)
		value = list_of_texts(at, value_split_list(value->text));
	return make_test(at, found, list_make2(subject, value));
}

Formula *
formula_soql_condition(const char *field, const char *comparison, List *values, const char *place)
{
	Position at = position_at_place(DIALECT_SOQL, place);
	const Comparison *found = find_comparison(soql_comparisons, comparison);
	Formula *subject = strchr(field, '(') != NULL ? formula_parse(DIALECT_SOQL, field, place)
												  : make_formula(FORMULA_FIELD, at, field, NIL);
	Formula *range;
	const char *value;

	if (found == NULL)
		return unsupported_operator(at, comparison, subject);
	if (strncmp(found->function, "in", 2) == 0)
		return make_test(at, found, list_make2(subject, list_of_texts(at, values)));
	if (list_length(values) != 1)
		formula_error(at, ERRCODE_SYNTAX_ERROR,
					  psprintf("operator %s on field \"%s\" needs one value", found->name, field),
					  "Use IN for a list of values.");
	value = linitial(values);
	range =
		value != NULL && strcmp(found->function, "like") != 0 ? soql_date_range(at, value) : NULL;
	return make_test(at, found,
					 list_make2(subject, range ? range : make_constant(at, VALUE_TEXT, value)));
}

/* One clause of a compact filter: field:OPERATOR:value. */
typedef struct Clause
{
	Position at;
	const char *field;
	const char *comparison;
	const char *value;
} Clause;

/* Returns where the value starts if the text starts with field:OPERATOR:, else NULL. */
static const char *
clause_value(const char *text)
{
	const char *colon = text + strcspn(text, ":,");
	size_t letters;

	if (*colon != ':' || colon == text)
		return NULL;
	letters = strspn(colon + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
	return letters > 0 && colon[letters + 1] == ':' ? colon + letters + 2 : NULL;
}

static Formula *
range_end(const Clause *clause, Formula *field, const char *comparison, const char *bound)
{
	Datum number;
	ValueType type = value_try_text(bound, VALUE_NUMBER, &number) ? VALUE_NUMBER : VALUE_TEXT;

	return make_call(clause->at, comparison,
					 list_make2(field, make_constant(clause->at, type, bound)));
}

static Formula *
range_test(const Clause *clause, Formula *field)
{
	List *bounds = value_split(clause->value, ':');
	List *tests = NIL;

	if (list_length(bounds) <= 2 && *(char *) linitial(bounds) != '\0')
		tests = list_make1(range_end(clause, field, ">=", linitial(bounds)));
	if (list_length(bounds) == 2 && *(char *) lsecond(bounds) != '\0')
		tests = lappend(tests, range_end(clause, field, "<=", lsecond(bounds)));
	if (tests == NIL)
		formula_error(clause->at, ERRCODE_SYNTAX_ERROR, "syntax error: malformed range",
					  "Write Field:R:low:high, or Field:R:low.");
	return make_call(clause->at, "and", tests);
}

static Formula *
clause_test(const Clause *clause)
{
	Position at = clause->at;
	Formula *field = make_formula(FORMULA_FIELD, at, clause->field, NIL);
	Formula *test;

	if (strcmp(clause->comparison, "R") == 0)
		return range_test(clause, field);
	if (strcmp(clause->comparison, "EQ") != 0 && strcmp(clause->comparison, "N") != 0)
		return unsupported_operator(at, clause->comparison, field);
	test =
		make_call(at, "in", list_make2(field, list_of_texts(at, value_split(clause->value, '|'))));
	return clause->comparison[0] == 'N' ? make_unless(at, test) : test;
}

Formula *
parse_compact_filter(const Origin *origin)
{
	const char *next = origin->text;
	Position at = {origin, 1};
	List *tests = NIL;

	for (;;)
	{
		const char *value, *colon, *end;

		for (; scanner_isspace(*next); next++)
			at.character++;
		if ((value = clause_value(next)) == NULL)
			formula_error(at, ERRCODE_SYNTAX_ERROR, "syntax error: expected Field:OPERATOR:value",
						  "The operators are EQ, N and R. A SAQL condition goes in saqlFilter.");

		/* Values are not quoted, so a comma ends one only if a clause follows. */
		end = value + strcspn(value, ",");
		while (*end != '\0' && clause_value(end + 1) == NULL)
			end += 1 + strcspn(end + 1, ",");

		colon = strchr(next, ':');
		tests = lappend(tests, clause_test(&(Clause){at, pnstrdup(next, colon - next),
													 pnstrdup(colon + 1, value - colon - 2),
													 pnstrdup(value, end - value)}));
		if (*end == '\0')
			return make_call(at, "and", tests);
		at.character += pg_mbstrlen_with_len(next, end - next) + 1;
		next = end + 1;
	}
}
