/* Translates comparisons with a value, a list, a multi-value's members or a range of dates. */
#include "postgres.h"

#include "formula/calendar.h"
#include "formula/function.h"
#include "formula/id_form.h"
#include "formula/unify.h"

Term *
each_member(const Term *multi, int position)
{
	return term_from_operand(multi->at,
							 (Operand){psprintf("\"member %d\"", position + 1), VALUE_TEXT});
}

Term *
any_member(Term *multi, int position, Term *test)
{
	if (multi->has_window || test->has_window)
		formula_error(multi->at, ERRCODE_WINDOWING_ERROR,
					  "a multi-value cannot be tested with another row's value",
					  "Compute the other row's value in a field of its own.");
	return term_apply(VALUE_BOOLEAN, "(EXISTS (SELECT FROM unnest(@1) AS @2 WHERE @3))",
					  list_make3(multi, each_member(multi, position), test));
}

/* Any other field may hold a word of 15 letters, whose case SOQL would ignore. */
static bool
is_short_id_of_reference(const Formula *call, const Term *value)
{
	const Formula *field = linitial(call->arguments);
	size_t length = field->kind == FORMULA_FIELD ? strlen(field->text) : 0;

	return length >= 2 && strcmp(field->text + length - 2, "Id") == 0 && value->constant != NULL &&
		   is_short_id(value->constant, strlen(value->constant));
}

/*
 * The other form of a constant id, or NULL for any other value. To look for both forms leaves the
 * subject as it is, so that its index and statistics serve.
 */
static Term *
other_form(const Term *subject, const Term *value)
{
	const char *other = value->constant != NULL ? other_id_form(value->constant) : NULL;

	return other != NULL && subject->value.type == VALUE_TEXT
			   ? term_constant(value->at, VALUE_TEXT, other)
			   : NULL;
}

/* SOQL ignores case, except in the short ids, which can differ by nothing else. */
static void
fold_case(const Formula *call, List *terms)
{
	ListCell *cell;

	if (!traits_at(call->at)->ignores_case)
		return;
	foreach (cell, terms)
		if (is_short_id_of_reference(call, lfirst(cell)))
			return;
	foreach (cell, terms)
		lfirst(cell) = term_wrap(VALUE_TEXT, "lower(@1)", lfirst(cell));
}

/* NULL, or "" beside a value that is not text. */
static bool
means_null(const Formula *call, const Term *term, const Term *other)
{
	if (traits_at(call->at)->null_equals_nothing)
		return false;
	if (!term_is_blank(term))
		return term->value.type == VALUE_UNKNOWN;
	return traits_at(call->at)->blank_text_is_null || other->value.type != VALUE_TEXT;
}

/* A variable's members are converted once, not for each row. */
static Term *
equals_any_converted(Term *value, Term *multi)
{
	List *sides = list_make2(value, each_member(multi, 1));

	unify_compared(sides);
	return term_apply(VALUE_BOOLEAN, "(@1 = ANY (ARRAY(SELECT @2 FROM unnest(@3) AS @4)))",
					  list_make4(linitial(sides), lsecond(sides), multi, each_member(multi, 1)));
}

/* For the same reason as other_form, both forms of a variable's id are looked for. */
static bool
compares_text_with_variable(const Formula *call, const Term *left, const Term *right)
{
	return left->value.type == VALUE_TEXT && right->value.type == VALUE_TEXT &&
		   ((Formula *) lsecond(call->arguments))->kind == FORMULA_VARIABLE;
}

static Term *
is_member(Term *text, Term *multi)
{
	return term_apply(VALUE_BOOLEAN,
					  term_may_be_id(text) ? "(@1 = ANY (hierroll.formula_id_forms(@2)))"
										   : "(@1 = ANY (@2::text[]))",
					  list_make2(text, multi));
}

/* An export may hold a date-time as text, which is spelled otherwise than SOQL's literal. */
static bool
compares_moments(const Formula *call, const Term *value, bool is_ordering)
{
	return traits_at(call->at)->has_date_literals && value->constant != NULL &&
		   !term_is_blank(value) && term_reads_as(value, VALUE_DATETIME) &&
		   (is_ordering || strchr(value->constant, 'T') != NULL);
}

static Term *in_list(const Formula *call, Term *subject, List *values);

static Term *
compare(const Formula *call, const char *name, Term *left, Term *right)
{
	bool is_equality = strcmp(name, "==") == 0, is_inequality = strcmp(name, "!=") == 0;
	const char *null_test = is_equality ? "is null" : "is not null";
	List *sides = list_make2(left, right);

	if ((is_equality || is_inequality) && means_null(call, right, left))
		return apply_function(call->at, null_test, list_make1(left));
	if ((is_equality || is_inequality) && means_null(call, left, right))
		return apply_function(call->at, null_test, list_make1(right));

	if (is_equality && other_form(left, right) != NULL)
		return in_list(call, left, list_make1(right));
	if (is_equality && compares_text_with_variable(call, left, right))
		return is_member(left, term_wrap(VALUE_MULTI, "ARRAY[@1]", right));
	if (left->value.type == VALUE_MULTI || right->value.type == VALUE_MULTI)
	{
		if (is_inequality)
			return term_wrap(VALUE_BOOLEAN, "(@1 IS NOT TRUE)", compare(call, "==", left, right));
		if (is_equality && left->value.type == VALUE_TEXT)
			return is_member(left, right);
		if (is_equality && right->value.type == VALUE_TEXT && !traits_at(call->at)->ignores_case)
			return is_member(right, left);
		if (left->value.type == VALUE_MULTI)
			return any_member(left, 0, compare(call, name, each_member(left, 0), right));
		if (is_equality && !right->has_window)
			return equals_any_converted(left, right);
		return any_member(right, 1, compare(call, name, left, each_member(right, 1)));
	}

	if (left->value.type == VALUE_TEXT &&
		compares_moments(call, right, !is_equality && !is_inequality))
		unify_as(sides, VALUE_DATETIME);
	if (unify_compared(sides) == VALUE_TEXT)
	{
		if (is_equality || is_inequality)
			unify_id_forms(sides);
		fold_case(call, sides);
		if (!is_equality && !is_inequality)
			lsecond(sides) = term_wrap(VALUE_TEXT, "@1 COLLATE \"C\"", lsecond(sides));
	}
	return term_apply(VALUE_BOOLEAN, function_find(DIALECT_SAQL, name)->sql, sides);
}

Term *
translate_period_start(Translator *translator, const Formula *call, ValueType wanted)
{
	List *terms = translate_all(translator, call->arguments, VALUE_UNKNOWN);
	const char *name = ((Term *) linitial(terms))->constant;
	const DateUnit *unit = name != NULL ? date_unit_find(name) : NULL;
	Calendar calendar = translator->calendar;

	if (unit != NULL && unit->is_fiscal)
		calendar = fiscal_calendar(translator->scope, calendar, call->at);
	terms = lappend(terms, term_integer(call->at, calendar.fiscal_month_offset));
	terms = lappend(terms, term_integer(call->at, calendar.first_day_of_week));
	return term_apply(VALUE_DATETIME, "hierroll.formula_period_start(@1, now(), @2, @3, @4, @?)",
					  terms);
}

static Term *
compare_with_range(Translator *translator, const Formula *call, const char *name, Term *left)
{
	const Formula *range = lsecond(call->arguments);
	const char *template = "hierroll.formula_within(@*)";
	List *terms;

	/* Without a declared type, what looks like milliseconds may be just a number or a word. */
	if (range->may_be_text && !value_is_date(left->value.type))
		return compare(call, name, left, term_constant(range->at, VALUE_TEXT, range->text));

	translator->calendar = left->value.calendar;

	/* In a structured condition TODAY may be only a word, so text is a date only if it looks so. */
	if (left->value.type == VALUE_TEXT && range->text != NULL && range->at.character == 0 &&
		strcmp(name, "==") == 0)
	{
		Term *word = compare(call, name, left, term_constant(range->at, VALUE_TEXT, range->text));
		Term *date =
			term_wrap(VALUE_TEXT, "substring(@1 FROM '^[0-9]{4}-[0-9]{2}-[0-9]{2}.*')", left);

		date = term_convert(date, VALUE_DATETIME, CONVERT_LOOSELY);
		return term_apply(VALUE_BOOLEAN, "(@1 OR @2)",
						  list_make2(word, compare_with_range(translator, call, name, date)));
	}

	terms = lcons(left, translate_all(translator, range->arguments, VALUE_DATETIME));
	if (strcmp(name, "<") == 0)
		template = "(@1 < @2)";
	else if (strcmp(name, ">") == 0)
		template = "(@1 >= @3)";
	else if (strcmp(name, "!=") == 0)
		template = "(NOT hierroll.formula_within(@*))";
	else if (strcmp(name, "<=") == 0 || ((Term *) lsecond(terms))->value.type == VALUE_UNKNOWN)
		template = "(@1 < coalesce(@3, 'infinity'))";
	else if (strcmp(name, ">=") == 0 || ((Term *) lthird(terms))->value.type == VALUE_UNKNOWN)
		template = "(@1 >= @2)";
	unify_as(terms, VALUE_DATETIME);
	return term_apply(VALUE_BOOLEAN, template, terms);
}

Term *
translate_comparison(Translator *translator, const Formula *call, ValueType wanted)
{
	const Formula *right = lsecond(call->arguments);
	Term *left = translate_formula(translator, linitial(call->arguments), VALUE_UNKNOWN);

	if (right->kind == FORMULA_RANGE)
		return compare_with_range(translator, call, call->text, left);
	return compare(call, call->text, left, translate_formula(translator, right, VALUE_UNKNOWN));
}

/* The first term equals one of the others. */
static Term *
equals_any(List *terms)
{
	if (list_length(terms) == 2)
		return term_apply(VALUE_BOOLEAN, "(@1 = @2)", terms);
	return term_apply(VALUE_BOOLEAN, "(@1 = ANY (@2))",
					  list_make2(linitial(terms),
								 term_apply(VALUE_MULTI, "ARRAY[@*]", list_copy_tail(terms, 1))));
}

/* A NULL in the list matches NULL. */
static Term *
in_list(const Formula *call, Term *subject, List *values)
{
	List *terms = list_make1(subject);
	List *short_ids = NIL;
	bool ignores_case = traits_at(call->at)->ignores_case;
	bool has_null = false;
	bool has_computed = false;
	ListCell *cell;
	Term *test;

	foreach (cell, values)
	{
		Term *other = other_form(subject, lfirst(cell));

		if (means_null(call, lfirst(cell), subject))
			has_null = true;
		else
		{
			terms = lappend(terms, lfirst(cell));
			has_computed |= ((Term *) lfirst(cell))->constant == NULL;
		}

		/* SOQL ignores the case of a long id, but its short form would then match too much. */
		if (other != NULL && ignores_case && strlen(other->constant) == SHORT_ID_LENGTH)
			short_ids = lappend(short_ids, other);
		else if (other != NULL)
			terms = lappend(terms, other);
	}
	if (list_length(terms) == 1)
		return has_null ? apply_function(call->at, "is null", terms)
						: term_constant(call->at, VALUE_BOOLEAN, "false");

	if (subject->value.type == VALUE_MULTI)
	{
		/* The NULL stands in for the members of an empty multi-value. */
		test = in_list(call, each_member(subject, 0), values);
		if (has_null)
			subject = term_wrap(VALUE_MULTI, "coalesce(nullif(@1, '{}'), '{NULL}')", subject);
		return any_member(subject, 0, test);
	}
	foreach (cell, terms)
		if (((Term *) lfirst(cell))->value.type == VALUE_MULTI)
			term_mismatch(lfirst(cell), VALUE_TEXT);
	if (unify_compared(terms) == VALUE_TEXT)
	{
		if (has_computed)
			unify_id_forms(terms);
		fold_case(call, terms);
	}
	test = equals_any(terms);
	if (short_ids != NIL)
		test = term_apply(VALUE_BOOLEAN, "(@1 OR @2)",
						  list_make2(test, equals_any(lcons(subject, short_ids))));
	return has_null ? term_wrap(VALUE_BOOLEAN, "(@1 IS NOT FALSE)", test) : test;
}

static Term *
in_set(Translator *translator, const Formula *call, Term *subject)
{
	const Formula *set = lsecond(call->arguments);
	Term *value;

	if (set->kind == FORMULA_RANGE)
		return compare_with_range(translator, call, "==", subject);
	if (set->kind == FORMULA_LIST)
		return in_list(call, subject, translate_all(translator, set->arguments, VALUE_UNKNOWN));
	value = translate_formula(translator, set, VALUE_UNKNOWN);
	if (set->kind == FORMULA_VARIABLE && value->value.type == VALUE_TEXT)
		value = term_wrap(VALUE_MULTI, "hierroll.formula_list(@1)", value);
	return compare(call, "==", subject, value);
}

Term *
translate_in(Translator *translator, const Formula *call, ValueType wanted)
{
	return in_set(translator, call,
				  translate_formula(translator, linitial(call->arguments), VALUE_UNKNOWN));
}

static bool
is_given_text(const Formula *value)
{
	ListCell *cell;

	if (value->kind != FORMULA_LIST)
		return value->kind == FORMULA_VARIABLE ||
			   (value->kind == FORMULA_CONSTANT && value->type == VALUE_TEXT);
	foreach (cell, value->arguments)
		if (((Formula *) lfirst(cell))->type != VALUE_TEXT)
			return false;
	return true;
}

Term *
translate_bare_equality(Translator *translator, const Formula *call)
{
	Term *field;
	Term *test;
	bool is_in;

	/* SOQL compares in lower case, so it has nothing to gain. */
	if (call->kind != FORMULA_CALL || traits_at(call->at)->ignores_case)
		return NULL;
	is_in = call->function->translate == translate_in;
	if ((!is_in && strcmp(call->text, "==") != 0) ||
		((Formula *) linitial(call->arguments))->kind != FORMULA_FIELD ||
		!is_given_text(lsecond(call->arguments)))
		return NULL;
	field = translate_formula(translator, linitial(call->arguments), VALUE_UNKNOWN);
	if (field->value.bare_column == NULL)
		return NULL;

	field->value.sql = field->value.bare_column;
	test = is_in ? in_set(translator, call, field)
				 : compare(call, "==", field,
						   translate_formula(translator, lsecond(call->arguments), VALUE_UNKNOWN));
	return term_apply(VALUE_BOOLEAN, "(@1 AND @2 <> '')", list_make2(test, field));
}

Term *
translate_includes(Translator *translator, const Formula *call, ValueType wanted)
{
	const Formula *set = lsecond(call->arguments);
	Term *subject = translate_formula(translator, linitial(call->arguments), VALUE_UNKNOWN);
	List *choices = set->kind == FORMULA_LIST ? set->arguments : list_copy_tail(call->arguments, 1);

	if (choices == NIL)
		return term_constant(call->at, VALUE_BOOLEAN, "false");
	choices = translate_all(translator, choices, VALUE_TEXT);
	unify_as(choices, VALUE_TEXT);
	return term_apply(VALUE_BOOLEAN, "hierroll.formula_includes(@*)",
					  list_make2(term_convert(subject, VALUE_TEXT, CONVERT_ARGUMENT),
								 term_apply(VALUE_MULTI, "ARRAY[@*]", choices)));
}
