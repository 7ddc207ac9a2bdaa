/* The actions that read fields from a table, or compute them. */
#include "postgres.h"

#include "datatype/timestamp.h"
#include "miscadmin.h"
#include "utils/formatting.h"

#include "definition/read/dataflow/action.h"
#include "pg/strings.h"

static int
read_bounded(const Step *step, const Doc *field, const char *key, int lowest, int highest)
{
	int value = doc_int(field, key, 0);

	if (value < lowest || value > highest)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("\"%s\" of %s is out of range", key, step_place(step, doc_text(field, "name"))),
			errhint("Give a number from %d to %d.", lowest, highest));
	return value;
}

/* Some files put a format, as SAQL would, in double quotes. */
static const char *
unquoted(const char *text)
{
	size_t length = text != NULL ? strlen(text) : 0;

	return length >= 2 && text[0] == '"' && text[length - 1] == '"' ? pnstrdup(text + 1, length - 2)
																	: text;
}

/* Reads a field's type, scale, format, separator and calendar. */
static void
read_type(Step *step, const Doc *field, Declaration *declared, Calendar *calendar)
{
	static const ValueType types[] = {VALUE_TEXT, VALUE_NUMBER, VALUE_DATETIME, VALUE_DATETIME};
	const char *format = unquoted(doc_text_or(field, "format", NULL));

	if (doc_text_or(field, "type", NULL) != NULL)
		declared->type =
			types[step_choice(step, field, "type", CHOICES("Text", "Numeric", "Date", "DateTime"))];
	else if (doc_int(field, "scale", 0) > 0)
		declared->type = VALUE_NUMBER;

	if (doc_bool(field, "isMultiValue", false))
	{
		declared->type = VALUE_MULTI;
		declared->separator = doc_text_or(field, "multiValueSeparator", NULL);
	}
	else if (declared->type == VALUE_NUMBER)
	{
		declared->has_scale = doc_text_or(field, "scale", NULL) != NULL;
		declared->scale = read_bounded(step, field, "scale", 0, 100);
	}
	else if (declared->type == VALUE_DATETIME && format != NULL)
	{
		declared->format = format;
		if (strpbrk(format, "Hh") == NULL)
			declared->type = VALUE_DATE;
	}

	calendar->fiscal_month_offset =
		read_bounded(step, field, "fiscalMonthOffset", 0, MONTHS_PER_YEAR - 1);
	calendar->has_fiscal_year = doc_text_or(field, "fiscalMonthOffset", NULL) != NULL;
	calendar->named_by_start = !doc_bool(field, "isYearEndFiscalYear", true);
	calendar->first_day_of_week = read_bounded(step, field, "firstDayOfWeek", -1, 6);
}

static Formula *read_conditions(Step *step, List *conditions, const char *joiner);

/* "isQuoted" says that the value carries SOQL's own quotes, or its parentheses for a list. */
static bool
is_written_in_soql(const Doc *condition, const List *values)
{
	const char *first = values != NIL ? linitial(values) : "";

	first += strspn(first, " ");
	return doc_bool(condition, "isQuoted", false) && (*first == '\'' || *first == '(');
}

static Formula *
read_condition(Step *step, const Doc *condition)
{
	const char *place = psprintf("the filter of %s", step_place(step, NULL));
	const char *comparison = doc_required_text(condition, "operator");
	const Doc *value = doc_get(condition, doc_either_key(condition, "value", "list"));
	List *values = value != NULL ? doc_texts(condition, value->key) : list_make1(NULL);
	bool takes_list = strstr(asc_tolower(comparison, strlen(comparison)), "in") != NULL ||
					  pg_strcasecmp(comparison, "EXCLUDES") == 0;
	const char *field;

	if (doc_get(condition, "conditions") != NULL)
		return read_conditions(step, step_required_list(step, condition, "conditions"), comparison);

	field = doc_required_text(condition, "field");
	if (value == NULL)
		return formula_soql_condition(field, comparison, values, place);

	/* Salesforce's help also writes a list as JSON within a string. */
	if (takes_list && value->text != NULL && value->text[0] == '[')
		values = doc_texts(document_parse(psprintf("{\"list\": %s}", value->text)), "list");

	/* A JSON number that is a bound says that its field is a number too. */
	if (is_written_in_soql(condition, values) ||
		(value->kind == DOC_NUMBER && strspn(comparison, "<>") == 1))
	{
		const char *soql = join_strings(values, ", ");

		if (takes_list && soql[strspn(soql, " ")] != '(')
			soql = psprintf("(%s)", soql);
		return formula_parse(DIALECT_SOQL, psprintf("%s %s %s", field, comparison, soql), place);
	}
	if (list_length(values) == 1 && doc_get(condition, "isQuoted") != NULL &&
		pg_strcasecmp(linitial(values), "null") == 0)
		values = list_make1(NULL);
	return formula_soql_condition(field, comparison, values, place);
}

static Formula *
read_conditions(Step *step, List *conditions, const char *joiner)
{
	const char *place = step_place(step, NULL);
	List *tests = NIL;
	ListCell *cell;

	check_stack_depth();
	foreach (cell, conditions)
		tests = lappend(tests, read_condition(step, lfirst(cell)));
	if (pg_strcasecmp(joiner, "OR") == 0)
		return formula_call(DIALECT_SOQL, "or", tests, place);
	tests = list_make1(formula_call(DIALECT_SOQL, "and", tests, place));
	if (pg_strcasecmp(joiner, "NOT") == 0)
		return formula_call(DIALECT_SOQL, "is not true", tests, place);
	if (pg_strcasecmp(joiner, "AND") != 0)
		step_set_unsupported(step, psprintf("operator \"%s\" is not supported", joiner));
	return linitial(tests);
}

static Formula *
read_digest_filter(Step *step, const Doc *parameters)
{
	const char *place = psprintf("the filter of %s", step_place(step, NULL));
	const char *soql = doc_text_or(
		parameters, doc_either_key(parameters, "complexFilterConditions", "passthroughFilter"),
		NULL);
	List *conditions = doc_list(parameters, "filterConditions");
	List *tests = NIL;

	if (soql != NULL)
		tests = list_make1(formula_parse(DIALECT_SOQL, soql, place));
	if (conditions != NIL)
		tests = lappend(tests, read_conditions(step, conditions, "AND"));
	return tests != NIL ? formula_call(DIALECT_SOQL, "and", tests, place) : NULL;
}

void
dataflow_read_digest(Step *step, const Doc *parameters)
{
	List *fields = step_required_list(step, parameters, "fields");
	List *names = NIL;
	ListCell *cell;

	step->kind = STEP_SOURCE;
	step->source.object = doc_required_text(parameters, "object");
	step->source.filter = read_digest_filter(step, parameters);
	foreach (cell, fields)
	{
		const char *name;
		SourceField *field;

		if (foreach_current_index(cell) == MAX_NODE_FIELDS)
			refuse_too_many_fields(step);
		name = doc_required_text(lfirst(cell), "name");
		if (find_string(names, name) >= 0)
			continue;
		names = lappend(names, unconstify(char *, name));
		field = make_source_field(name, name);
		field->default_text = doc_text_or(lfirst(cell), "defaultValue", NULL);
		read_type(step, lfirst(cell), &field->declared, &field->calendar);
		step->source.fields = lappend(step->source.fields, field);
	}
}

static ComputedField *
add_field(Step *step, const char *name)
{
	ComputedField *field = make_computed_field(name, NULL);

	step->kind = STEP_COMPUTE;
	step->compute.fields = lappend(step->compute.fields, field);
	return field;
}

/* A default is bare text or, as SAQL writes them, a quoted string or field. */
static void
read_saql_field(Step *step, ComputedField *field, const Doc *keys)
{
	const char *place = step_place(step, field->name);
	const char *otherwise = doc_text_or(keys, "defaultValue", NULL);

	field->formula = formula_parse(DIALECT_SAQL, doc_required_text(keys, "saqlExpression"), place);
	read_type(step, keys, &field->declared, &field->calendar);
	if (otherwise != NULL && otherwise[0] == '\'' && strchr(otherwise + 1, '\'') != NULL)
		field->formula = formula_call(
			DIALECT_SAQL, "coalesce",
			list_make2(field->formula, formula_parse(DIALECT_SAQL, otherwise,
													 psprintf("the default of %s", place))),
			place);
	else
		field->default_text = unquoted(otherwise);
}

void
dataflow_read_compute_expression(Step *step, const Doc *parameters)
{
	List *fields = doc_list(parameters, "computedFields");
	ListCell *cell;

	step->kind = STEP_COMPUTE;
	step->compute.drops_input = !doc_bool(parameters, "mergeWithSource", true);
	if (step->compute.drops_input)
		fields = step_required_list(step, parameters, "computedFields");
	foreach (cell, fields)
		read_saql_field(step, add_field(step, doc_required_text(lfirst(cell), "name")),
						lfirst(cell));
}

/* The default stands in for a row that is not there, not for a NULL in a row that is. */
static Formula *
neighbour(const char *function, Formula *field, Formula *otherwise, const char *place)
{
	List *arguments = list_make2(field, formula_text("1", place));

	return formula_call(DIALECT_DPE, function,
						otherwise != NULL ? lappend(arguments, otherwise) : arguments, place);
}

static Formula *
read_offset(Step *step, const Doc *expression, const char *place)
{
	Formula *field = formula_field(doc_required_text(expression, "sourceField"), place);
	const char *text = doc_text_or(expression, "default", NULL);
	Formula *otherwise = NULL;

	if (text != NULL)
		otherwise = strcmp(text, "current()") == 0 ? field : formula_text(unquoted(text), place);
	switch (step_choice(step, expression, "offset",
						CHOICES("current()", "first()", "previous()", "next()")))
	{
		case 0:
			return field;
		case 1:
			return formula_call(DIALECT_SAQL, "first", list_make1(field), place);
		case 2:
			return neighbour("lag", field, otherwise, place);
		default:
			return neighbour("lead", field, otherwise, place);
	}
}

static void
add_sort_key(Step *step, const char *field, bool descending)
{
	step->compute.is_relative = true;
	step->compute.order_by = lappend(step->compute.order_by, make_sort_key(field, descending));
}

void
dataflow_read_compute_relative(Step *step, const Doc *parameters)
{
	List *keys = step_required_list(step, parameters, "orderBy");
	List *fields = step_required_list(step, parameters, "computedFields");
	ListCell *cell;

	step->compute.partition_by = doc_texts(parameters, "partitionBy");
	foreach (cell, keys)
		add_sort_key(step, doc_required_text(lfirst(cell), "name"),
					 doc_text_or(lfirst(cell), "direction", NULL) != NULL &&
						 step_choice(step, lfirst(cell), "direction",
									 CHOICES("asc", "desc", "ascending", "descending")) %
								 2 ==
							 1);
	foreach (cell, fields)
	{
		ComputedField *field = add_field(step, doc_required_text(lfirst(cell), "name"));
		const Doc *expression = linitial(step_required_list(step, lfirst(cell), "expression"));

		if (doc_text_or(expression, "saqlExpression", NULL) != NULL)
			read_saql_field(step, field, expression);
		else
			field->formula = read_offset(step, expression, step_place(step, field->name));
	}
}

void
dataflow_read_dim2mea(Step *step, const Doc *parameters)
{
	ComputedField *field = add_field(step, doc_required_text(parameters, "measure"));
	const char *place = step_place(step, field->name);
	Formula *dimension = formula_field(doc_required_text(parameters, "dimension"), place);

	field->formula = formula_call(DIALECT_SAQL, "string_to_number", list_make1(dimension), place);
	field->declared.type = VALUE_NUMBER;
	field->default_text = doc_text_or(parameters, "measureDefault", NULL);
}

void
dataflow_read_delta(Step *step, const Doc *parameters)
{
	ComputedField *field = add_field(step, doc_required_text(parameters, "outputMeasure"));
	const char *place = step_place(step, field->name);
	Formula *measure = formula_field(doc_required_text(parameters, "inputMeasure"), place);

	step->compute.partition_by =
		list_make1(unconstify(char *, doc_required_text(parameters, "dimension")));
	add_sort_key(step, doc_required_text(parameters, "epoch"), false);
	field->declared.type = VALUE_NUMBER;
	field->formula = formula_call(
		DIALECT_SAQL, "-", list_make2(measure, neighbour("lag", measure, measure, place)), place);
}
