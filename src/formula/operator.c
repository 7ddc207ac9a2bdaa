/* The calls that a signature and a template cannot describe, comparisons apart. */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "formula/function.h"
#include "formula/unify.h"

static Term *
argument(Translator *translator, const Formula *call, int position, ValueType wanted)
{
	return translate_formula(translator, list_nth(call->arguments, position), wanted);
}

static Term *
condition(Translator *translator, const Formula *call, int position)
{
	return term_convert(argument(translator, call, position, VALUE_BOOLEAN), VALUE_BOOLEAN,
						CONVERT_ARGUMENT);
}

/* The template chooses one of the results, which have been given one type. */
static Term *
choose(const Formula *call, const char *template, List *arguments, List *results)
{
	Term *term = term_apply(VALUE_UNKNOWN, template, arguments);

	term->value = ((Term *) linitial(results))->value;
	term->value.sql = template;
	term->at = call->at;
	return term;
}

static bool
is_textual(const Term *term)
{
	return term->value.type == VALUE_TEXT || term->value.type == VALUE_MULTI;
}

/* A dataflow's fields have their tables' types, and a loader may have made those all text. */
static bool
may_hold_number(const Term *term)
{
	if (term->value.type != VALUE_TEXT)
		return term->value.type == VALUE_NUMBER;
	if (term->constant != NULL)
		return !term_is_blank(term) && term_reads_as(term, VALUE_NUMBER);
	return term->may_be_sum || !term->is_concatenation;
}

static bool
is_surely_text(const Term *term)
{
	return term->constant != NULL || term->is_date_part;
}

Term *
translate_plus(Translator *translator, const Formula *call, ValueType wanted)
{
	Term *left = argument(translator, call, 0, VALUE_UNKNOWN);
	Term *right = argument(translator, call, 1, VALUE_UNKNOWN);
	const DialectTraits *traits = traits_at(call->at);
	bool has_number = left->value.type == VALUE_NUMBER || right->value.type == VALUE_NUMBER;
	bool may_be_sum = traits->plus_may_add_texts && may_hold_number(left) && may_hold_number(right);
	Term *joined;

	if (!traits->plus_joins_text || !(is_textual(left) || is_textual(right)) ||
		(has_number && (may_be_sum || !traits->plus_may_add_texts)))
		return apply_function(call->at, "add values", list_make2(left, right));
	joined = term_apply(VALUE_TEXT, "(@1 || @2)",
						list_make2(term_convert(left, VALUE_TEXT, CONVERT_ARGUMENT),
								   term_convert(right, VALUE_TEXT, CONVERT_ARGUMENT)));
	joined->is_concatenation = true;
	joined->may_be_sum = may_be_sum && !is_surely_text(left) && !is_surely_text(right);
	return joined;
}

/* Puts the function's SQL between each two terms. */
static Term *
chain(const Formula *call, ValueType type, List *terms)
{
	StringInfoData template;

	if (list_length(terms) == 1)
		return linitial(terms);
	initStringInfo(&template);
	for (int i = 0; i < list_length(terms); i++)
		appendStringInfo(&template, "%s@@", i == 0 ? "(" : call->function->sql);
	appendStringInfoChar(&template, ')');
	return term_apply(type, template.data, terms);
}

Term *
translate_logic(Translator *translator, const Formula *call, ValueType wanted)
{
	List *terms = NIL;

	for (int i = 0; i < list_length(call->arguments); i++)
		terms = lappend(terms, condition(translator, call, i));
	return chain(call, VALUE_BOOLEAN, terms);
}

/* Joins texts, or else multi-values if all the parts are such. */
Term *
translate_concat(Translator *translator, const Formula *call, ValueType wanted)
{
	List *terms = translate_all(translator, call->arguments, VALUE_UNKNOWN);
	ValueType type = VALUE_MULTI;
	ListCell *cell;

	foreach (cell, terms)
		if (((Term *) lfirst(cell))->value.type != VALUE_MULTI)
			type = VALUE_TEXT;
	foreach (cell, terms)
		lfirst(cell) = term_convert(lfirst(cell), type, CONVERT_ARGUMENT);
	return chain(call, type, terms);
}

/* The arguments are a subject, if there is one, then pairs of test and result, then the rest. */
static Term *
translate_case(Translator *translator, const Formula *call, ValueType wanted, bool has_subject)
{
	int count = list_length(call->arguments);
	List *tests = NIL, *results = NIL, *terms = NIL;
	StringInfoData template;

	for (int i = 0; i < count; i++)
	{
		if (i >= has_subject && ((i - has_subject) % 2 == 1 || i == count - 1))
			results = lappend(results, argument(translator, call, i, wanted));
		else
			tests = lappend(tests, has_subject ? argument(translator, call, i, VALUE_UNKNOWN)
											   : condition(translator, call, i));
	}
	unify_results(results, wanted);

	initStringInfo(&template);
	appendStringInfoString(&template, has_subject ? "CASE @@" : "CASE");
	if (has_subject)
	{
		if (unify_compared(tests) == VALUE_TEXT)
			unify_id_forms(tests);
		terms = list_make1(linitial(tests));
	}
	for (int i = 0; i < list_length(results); i++)
	{
		bool has_test = i + has_subject < list_length(tests);

		if (has_test)
			terms = lappend(terms, list_nth(tests, i + has_subject));
		terms = lappend(terms, list_nth(results, i));
		appendStringInfoString(&template, has_test ? " WHEN @@ THEN @@" : " ELSE @@");
	}
	appendStringInfoString(&template, " END");
	return choose(call, template.data, terms, results);
}

Term *
translate_searched_case(Translator *translator, const Formula *call, ValueType wanted)
{
	return translate_case(translator, call, wanted, false);
}

Term *
translate_simple_case(Translator *translator, const Formula *call, ValueType wanted)
{
	return translate_case(translator, call, wanted, true);
}

Term *
translate_choice(Translator *translator, const Formula *call, ValueType wanted)
{
	List *terms = translate_all(translator, call->arguments, wanted);

	unify_results(terms, wanted);
	return choose(call, call->function->sql, terms, terms);
}

Term *
translate_extreme(Translator *translator, const Formula *call, ValueType wanted)
{
	List *terms = translate_all(translator, call->arguments, VALUE_UNKNOWN);
	Term *extreme;

	if (unify_compared(terms) != VALUE_TEXT)
		return choose(call, call->function->sql, terms, terms);
	linitial(terms) = term_wrap(VALUE_TEXT, "@1 COLLATE \"C\"", linitial(terms));
	extreme = choose(call, call->function->sql, terms, terms);
	return term_wrap(VALUE_TEXT, "(@1 COLLATE \"default\")", extreme);
}

Term *
translate_blank_value(Translator *translator, const Formula *call, ValueType wanted)
{
	List *terms = translate_all(translator, call->arguments, wanted);

	return choose(call,
				  unify_results(terms, wanted) == VALUE_TEXT ? "coalesce(nullif(@1, ''), @2)"
															 : "coalesce(@*)",
				  terms, terms);
}

Term *
translate_to_date(Translator *translator, const Formula *call, ValueType wanted)
{
	Term *value = argument(translator, call, 0, VALUE_UNKNOWN);
	ValueType type = value->value.type;
	Term *pattern;

	if (list_length(call->arguments) == 1 && type == VALUE_NUMBER)
		return term_wrap(VALUE_DATETIME, "hierroll.formula_from_epoch(@1::float8, @?)", value);
	if (list_length(call->arguments) == 1)
		return term_convert(value, VALUE_DATETIME, CONVERT_ARGUMENT);

	/* In Salesforce a date field is text, of which the pattern reads as much as it covers. */
	pattern = term_convert(argument(translator, call, 1, VALUE_TEXT), VALUE_TEXT, CONVERT_ARGUMENT);
	if (value_is_date(type) && pattern->constant != NULL)
	{
		term_check_pattern(pattern);
		value =
			term_apply(VALUE_TEXT, "hierroll.formula_text(@*, @?)",
					   list_make2(term_convert(value, VALUE_DATETIME, CONVERT_ARGUMENT), pattern));
	}
	return term_read_date(term_convert(value, VALUE_TEXT, CONVERT_ARGUMENT), pattern);
}
