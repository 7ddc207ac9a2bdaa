/* Filters and buckets, whose tests come as a field, an operator and operands. */
#include "postgres.h"

#include "definition/read/recipe/recipe_action.h"
#include "formula/calendar.h"

/* With several operands, a test holds if it does for any. Its negation then holds for NULL too. */
typedef struct FilterOperator
{
	const char *name;
	const char *function;
	bool negated;
} FilterOperator;

static const FilterOperator operators[] = {
	{"EQUAL", "=="},
	{"NOT", "==", true},
	{"NOT_EQUAL", "==", true},
	{"GREATER_THAN", ">"},
	{"GREATER_OR_EQUAL", ">="},
	{"LESS_THAN", "<"},
	{"LESS_OR_EQUAL", "<="},
	{"IN_RANGE", "in range"},
	{"CONTAINS", "has text"},
	{"DOES_NOT_CONTAIN", "has text", true},
	{"STARTS_WITH", "begins"},
	{"ENDS_WITH", "ends"},
	{"ARRAY_CONTAINS", "array_contains"},
	{"IS_NULL", "is null"},
	{"IS_NOT_NULL", "is not null"},
};

/* The field that is tested. */
typedef struct Subject
{
	Step *step;
	const char *place;
	Formula *field;
	ValueType type; /* VALUE_UNKNOWN if the document does not say */
} Subject;

static Subject
make_subject(Step *step, const char *place, const char *name, ValueType type)
{
	Formula *field = formula_field_in(DIALECT_RECIPE, name, type, place);

	/* A table may hold the members as one text. */
	if (type == VALUE_MULTI)
		field = recipe_call("as multi-value", place, field);
	return (Subject){step, place, field, type};
}

static Formula *
relative_date(const Subject *subject, const Doc *operand)
{
	static const char *const units[] = {"days",	 "weeks",			"months",	   "quarters",
										"years", "fiscal_quarters", "fiscal_years"};
	const char *type = doc_required_text(operand, "type");
	const char *unit = pg_strncasecmp(type, "N", 1) == 0 ? type + 1 : type;
	Formula *day;

	for (int i = 0; i < lengthof(units); i++)
		if (recipe_same_word(unit, units[i]))
			return formula_period(DIALECT_RECIPE, date_unit_find(units[i]),
								  doc_int(operand, "argument", 0), subject->place);
	if (recipe_same_word(type, "ABSOLUTE") &&
		(day = formula_day(DIALECT_RECIPE, doc_required_text(operand, "argument"), true,
						   subject->place)) != NULL)
		return day;
	step_set_unsupported(subject->step, psprintf("a date of type \"%s\" is not supported", type));
	return recipe_text(NULL, subject->place);
}

static bool
is_absent(const Doc *operand)
{
	return operand == NULL ||
		   (operand->kind != DOC_OBJECT && (operand->text == NULL || operand->text[0] == '\0'));
}

/* Sets `is_range` for a day or a longer period, and leaves it alone otherwise. */
static Formula *
read_operand(const Subject *subject, const Doc *operand, bool *is_range)
{
	bool is_date = value_is_date(subject->type);
	Formula *range = NULL;
	Datum number;

	if (is_absent(operand))
		return recipe_text(operand->text, subject->place);
	if (operand->kind == DOC_OBJECT)
		range = relative_date(subject, operand);
	else if (is_date || subject->type == VALUE_UNKNOWN)
		range = formula_day(DIALECT_RECIPE, operand->text, is_date, subject->place);
	*is_range |= range != NULL;
	if (range != NULL)
		return range;
	if (subject->type == VALUE_NUMBER && value_try_text(operand->text, VALUE_NUMBER, &number))
		return formula_constant(DIALECT_RECIPE, VALUE_NUMBER, operand->text, subject->place);
	return recipe_text(operand->text, subject->place);
}

static Formula *
test_any(const Subject *subject, const char *function, List *operands)
{
	bool has_range = false;
	List *values = NIL;
	ListCell *cell;

	foreach (cell, operands)
		values = lappend(values, read_operand(subject, lfirst(cell), &has_range));
	if (values == NIL)
		return formula_constant(DIALECT_RECIPE, VALUE_BOOLEAN, "false", subject->place);
	if (strcmp(function, "==") == 0 && !has_range)
		return recipe_call("in", subject->place, subject->field,
						   formula_list(DIALECT_RECIPE, values, subject->place));
	foreach (cell, values)
		lfirst(cell) = recipe_call(function, subject->place, subject->field, lfirst(cell));
	return formula_call(DIALECT_RECIPE, "or", values, subject->place);
}

/* Either end may be open. */
static Formula *
test_range(const Subject *subject, const Doc *start, const Doc *end, bool includes_end)
{
	List *tests = NIL;

	if (!is_absent(start))
		tests = lappend(tests, test_any(subject, ">=", list_make1(unconstify(Doc *, start))));
	if (!is_absent(end))
		tests = lappend(tests, test_any(subject, includes_end ? "<=" : "<",
										list_make1(unconstify(Doc *, end))));
	return tests != NIL ? formula_call(DIALECT_RECIPE, "and", tests, subject->place)
						: recipe_call("is not null", subject->place, subject->field);
}

static Formula *
read_test(const Subject *subject, const Doc *test)
{
	const char *name = doc_required_text(test, "operator");
	const Doc *operands = doc_get(test, "operands");
	const FilterOperator *found = NULL;
	Formula *formula;

	for (int i = 0; i < lengthof(operators); i++)
		if (recipe_same_word(operators[i].name, name))
			found = &operators[i];
	if (found == NULL)
	{
		step_set_unsupported(subject->step, psprintf("operator \"%s\" is not supported", name));
		return subject->field;
	}
	if (strncmp(found->function, "is ", 3) == 0)
		return recipe_call(found->function, subject->place, subject->field);
	if (strcmp(found->function, "in range") != 0)
		formula = test_any(subject, found->function, doc_list(test, "operands"));
	else if (operands != NULL && list_length(operands->members) == 2)
		formula =
			test_range(subject, linitial(operands->members), lsecond(operands->members), true);
	else
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("operator %s in %s needs two operands", name, subject->place),
				errhint("Give its first and its last value."));
	return found->negated ? recipe_call("is not true", subject->place, formula) : formula;
}

/* The logic numbers the tests from 1, and without any they must all hold. */
static Formula *
combine_tests(const char *logic, List *tests, const char *place)
{
	List *numbers = NIL;

	for (int i = 1; i <= list_length(tests); i++)
		numbers = lappend_int(numbers, i);
	return formula_parse_numbered(tests != NIL ? logic : NULL, tests, numbers, place);
}

Formula *
recipe_condition(Step *step, const Doc *filter)
{
	const char *place = psprintf("the filter of %s", step_place(step, NULL));
	List *tests = doc_list(filter, "filterExpressions");
	ListCell *cell;

	foreach (cell, tests)
	{
		Subject subject = make_subject(step, place, doc_required_text(lfirst(cell), "field"),
									   recipe_type(step, lfirst(cell), "type"));

		lfirst(cell) = read_test(&subject, lfirst(cell));
	}
	return combine_tests(doc_text(filter, "filterBooleanLogic"), tests, place);
}

void
recipe_read_filter(Step *step, const Doc *parameters)
{
	step->kind = STEP_FILTER;
	step->filter.condition = recipe_condition(step, parameters);
}

void
recipe_read_sql_filter(Step *step, const Doc *parameters)
{
	step->kind = STEP_FILTER;
	step->filter.condition =
		formula_parse(DIALECT_RECIPE, doc_required_text(parameters, "sqlFilterExpression"),
					  psprintf("the filter of %s", step_place(step, NULL)));
}

/* `cases` has each bucket's test and then its value. */
static Formula *
choose_bucket(const Subject *source, List *cases, const char *if_null, Formula *otherwise)
{
	const char *place = source->place;

	if (if_null != NULL)
		cases = list_concat(
			list_make2(recipe_call("is null", place, source->field), recipe_text(if_null, place)),
			cases);
	if (cases == NIL)
		return otherwise;
	return formula_call(DIALECT_RECIPE, "case when", lappend(cases, otherwise), place);
}

static Formula *
bucket_value(const Doc *bucket, const char *place)
{
	return recipe_text(doc_text_or(bucket, "value", NULL), place);
}

static void
read_bucket_field(Step *step, const Doc *named)
{
	ComputedField *field = recipe_add_field(step, named, VALUE_TEXT);
	const char *place = step_place(step, field->name);
	const Doc *setup = linitial(step_required_list(step, named, "bucketsSetup"));
	const Doc *source_field = linitial(step_required_list(step, setup, "sourceField"));
	Subject source = make_subject(step, place, doc_required_text(source_field, "name"),
								  recipe_type(step, source_field, "type"));
	List *buckets = doc_list(setup, "buckets");
	List *cases = NIL;
	ListCell *cell;

	if (doc_get(setup, "algorithm") != NULL)
		step_set_unsupported(step,
							 "a bucket with an algorithm needs Salesforce's machine learning");
	foreach (cell, buckets)
	{
		const Doc *start = doc_get(lfirst(cell), "rangeStart");
		const Doc *end = doc_get(lfirst(cell), "rangeEnd");

		cases = lappend(cases, is_absent(start) && is_absent(end)
								   ? test_any(&source, "==", doc_list(lfirst(cell), "sourceValues"))
								   : test_range(&source, start, end, false));
		cases = lappend(cases, bucket_value(lfirst(cell), place));
	}
	field->formula =
		choose_bucket(&source, cases, doc_text_or(setup, "nullBucketValue", NULL),
					  doc_bool(setup, "isPassthroughEnabled", false)
						  ? source.field
						  : recipe_text(doc_text_or(setup, "defaultBucketValue", NULL), place));
}

void
recipe_read_bucket(Step *step, const Doc *parameters)
{
	List *fields = step_required_list(step, parameters, "fields");
	ListCell *cell;

	foreach (cell, fields)
		read_bucket_field(step, lfirst(cell));
}

static Formula *
read_terms(const Subject *source, const char *name, const Doc *bucket)
{
	List *tests = doc_list(bucket, "terms");
	ListCell *cell;

	foreach (cell, tests)
	{
		Subject subject = make_subject(source->step, source->place, name,
									   recipe_type(source->step, lfirst(cell), "opType"));

		lfirst(cell) = read_test(&subject, lfirst(cell));
	}
	if (tests == NIL)
		return formula_constant(DIALECT_RECIPE, VALUE_BOOLEAN, "false", source->place);
	return combine_tests(doc_text(bucket, "booleanLogic"), tests, source->place);
}

void
recipe_read_bucket_v2(Step *step, const Doc *parameters)
{
	bool takes_all = doc_bool(parameters, "multiValueResult", false);
	ComputedField *field =
		recipe_add_field(step, linitial(step_required_list(step, parameters, "targetField")),
						 takes_all ? VALUE_MULTI : VALUE_TEXT);
	const char *place = step_place(step, field->name);
	const char *name = doc_required_text(parameters, "sourceField");
	Subject source = make_subject(step, place, name, VALUE_UNKNOWN);
	Formula *otherwise = doc_bool(parameters, "passthroughEnabled", false)
							 ? source.field
							 : recipe_text(doc_text_or(parameters, "defaultBucket", NULL), place);
	List *buckets = doc_list(parameters, "buckets");
	List *cases = NIL, *matches = NIL;
	ListCell *cell;

	foreach (cell, buckets)
	{
		Formula *test = read_terms(&source, name, lfirst(cell));
		Formula *value = bucket_value(lfirst(cell), place);

		if (takes_all)
			matches = lappend(matches, recipe_call("case when", place, test, value));
		else
			cases = lappend(lappend(cases, test), value);
	}
	if (matches != NIL)
		otherwise =
			recipe_call("coalesce", place,
						formula_call(DIALECT_RECIPE, "as members", matches, place), otherwise);
	field->formula =
		choose_bucket(&source, cases, doc_text_or(parameters, "nullBucket", NULL), otherwise);
}
