/* The actions that add fields, each of which becomes a formula. */
#include "postgres.h"

#include "definition/read/recipe/recipe_action.h"
#include "pg/strings.h"

ComputedField *
recipe_add_field(Step *step, const Doc *named, ValueType type)
{
	ComputedField *field = make_computed_field(doc_required_text(named, "name"), NULL);

	field->declared.type = type;
	step->kind = STEP_COMPUTE;
	step->compute.fields = lappend(step->compute.fields, field);
	return field;
}

static const Doc *
required_object(const Step *step, const Doc *object, const char *key)
{
	return linitial(step_required_list(step, object, key));
}

void
recipe_read_formula(Step *step, const Doc *parameters)
{
	List *fields = doc_list(parameters, "fields");
	ListCell *cell;

	recipe_choice(step, parameters, "expressionType", CHOICES("SQL"));
	if (step->unsupported != NULL)
		return;
	step->kind = STEP_COMPUTE;
	foreach (cell, fields)
	{
		ComputedField *field = recipe_add_field(step, lfirst(cell), VALUE_UNKNOWN);
		const char *place = step_place(step, field->name);
		const char *otherwise = doc_text_or(lfirst(cell), "defaultValue", NULL);

		field->declared = recipe_declaration(step, lfirst(cell));
		field->formula = formula_parse(DIALECT_RECIPE,
									   doc_required_text(lfirst(cell), "formulaExpression"), place);
		if (otherwise != NULL)
			field->formula =
				recipe_call("coalesce", place, field->formula, recipe_text(otherwise, place));
	}
}

void
recipe_read_compute_relative(Step *step, const Doc *parameters)
{
	List *keys = doc_list(parameters, "orderBy");
	ListCell *cell;

	recipe_read_formula(step, parameters);
	step->compute.is_relative = true;
	step->compute.nulls_are_lowest = true;
	step->compute.partition_by = recipe_names(step, parameters, "partitionBy");
	foreach (cell, keys)
	{
		int direction = recipe_choice(step, lfirst(cell), "direction",
									  CHOICES("ASC", "DESC", "ASCENDING", "DESCENDING"));

		step->compute.order_by = lappend(
			step->compute.order_by,
			make_sort_key(doc_required_text(lfirst(cell), "fieldName"), direction % 2 == 1));
	}
}

static Formula *
cast_formula(Formula *source, ValueType type, const char *format, const char *place)
{
	if (type == VALUE_NUMBER)
		return recipe_call("value", place, source);
	if (format != NULL && value_is_date(type))
		return recipe_call("to_timestamp", place, source, recipe_text(format, place));
	if (format != NULL && type == VALUE_TEXT)
		return recipe_call("as text", place, source, recipe_text(format, place));
	return source;
}

void
recipe_read_type_cast(Step *step, const Doc *parameters)
{
	List *fields = doc_list(parameters, "fields");
	ListCell *cell;

	step->kind = STEP_COMPUTE;
	foreach (cell, fields)
	{
		const Doc *properties = required_object(step, lfirst(cell), "newProperties");
		const Doc *type = doc_get(properties, "typeProperties");
		ComputedField *field = recipe_add_field(step, properties, VALUE_UNKNOWN);
		const char *place = step_place(step, field->name);
		Formula *source = recipe_field(doc_required_text(lfirst(cell), "name"), place);
		const char *on_error =
			doc_text_or(lfirst(cell), "errorValue", doc_text_or(properties, "errorValue", NULL));

		field->declared = recipe_declaration(step, type);
		field->formula =
			cast_formula(source, field->declared.type, doc_text_or(type, "format", NULL), place);
		if (on_error != NULL)
			field->formula = recipe_call(
				"case when", place, recipe_call("is not null", place, source),
				recipe_call("coalesce", place, field->formula, recipe_text(on_error, place)));
	}
}

void
recipe_read_grains(Step *step, const Doc *parameters)
{
	static const char *const grains[] = {
		"YEAR",		   "QUARTER",		 "MONTH",		 "WEEK",
		"DAY",		   "HOUR",			 "MINUTE",		 "SECOND",
		"FISCAL_YEAR", "FISCAL_QUARTER", "FISCAL_MONTH", "FISCAL_WEEK",
		"SEC_EPOCH",   "SECOND_EPOCH",	 "DAY_EPOCH",	 NULL};
	static const char *const suffixes[] = {
		"_Year",		 "_Quarter",	 "_Month",	   "_Week",		   "_Day",
		"_Hour",		 "_Minute",		 "_Second",	   "_Year_Fiscal", "_Quarter_Fiscal",
		"_Month_Fiscal", "_Week_Fiscal", "_sec_epoch", "_sec_epoch",   "_day_epoch"};
	List *extractions = doc_list(parameters, "grainExtractions");
	ListCell *extraction, *cell;

	foreach (extraction, extractions)
	{
		List *targets = doc_list(lfirst(extraction), "targets");

		foreach (cell, targets)
		{
			ComputedField *field = recipe_add_field(step, lfirst(cell), VALUE_UNKNOWN);
			const char *place = step_place(step, field->name);
			const char *suffix;

			doc_required_text(lfirst(cell), "grainType");
			suffix = suffixes[recipe_choice(step, lfirst(cell), "grainType", grains)];
			field->declared.type = strstr(suffix, "epoch") != NULL ? VALUE_NUMBER : VALUE_TEXT;
			field->formula =
				recipe_call("implied column", place,
							recipe_field(doc_required_text(lfirst(extraction), "source"), place),
							recipe_text(suffix, place));
		}
	}

	/* An empty one comes before most aggregates, and should not keep the planner from them. */
	if (step->kind == STEP_NONE)
		step->kind = STEP_SLICE;
}

void
recipe_read_split(Step *step, const Doc *parameters)
{
	static const char *const functions[] = {"text before", "text after"};
	List *targets = step_required_list(step, parameters, "targetFields");

	if (list_length(targets) > lengthof(functions))
		step_set_unsupported(step, "a split into more than two fields is not supported");
	for (int i = 0; i < Min(list_length(targets), lengthof(functions)); i++)
	{
		ComputedField *field = recipe_add_field(step, list_nth(targets, i), VALUE_TEXT);
		const char *place = step_place(step, field->name);

		field->formula = recipe_call(
			functions[i], place, recipe_field(doc_required_text(parameters, "sourceField"), place),
			recipe_text(doc_required_text(parameters, "delimiter"), place));
	}
}

static Formula *
date_pattern(const Step *step, const Doc *format, const char *place)
{
	step_required_list(step, format, "construction");
	return recipe_text(join_strings(doc_texts(format, "construction"), ""), place);
}

/* Patterns alone cannot tell 1/2/24 from 01/02/24, and a format's regular expression can. */
static Formula *
read_by_format(const Step *step, const Doc *format, Formula *source, const char *place)
{
	const char *regex = doc_text_or(format, "regex", NULL);
	Formula *date = recipe_call("to_timestamp", place, source, date_pattern(step, format, place));

	if (regex == NULL)
		return date;
	return recipe_call("case when", place,
					   recipe_call("fits format", place, source, recipe_text(regex, place)), date);
}

/* The editor follows the text with a schema that makes it a date. */
static ValueType
restated_type(const Step *step, const char *field)
{
	const FieldChange *change =
		step->schemas != NIL ? schema_find_change(linitial(step->schemas), field) : NULL;

	return change != NULL ? change->declared.type : VALUE_UNKNOWN;
}

void
recipe_read_format_date(Step *step, const Doc *parameters)
{
	ComputedField *field =
		recipe_add_field(step, required_object(step, parameters, "targetField"), VALUE_TEXT);
	const char *place = step_place(step, field->name);
	Formula *source = recipe_field(doc_required_text(parameters, "sourceField"), place);
	List *readings = step_required_list(step, parameters, "sourceFormats");
	ValueType type = restated_type(step, field->name);
	ListCell *cell;

	foreach (cell, readings)
		lfirst(cell) = read_by_format(step, lfirst(cell), source, place);
	field->formula = formula_call(DIALECT_RECIPE, "coalesce", readings, place);
	if (value_is_date(type))
		field->declared.type = type;
	else
		field->formula = recipe_call(
			"date_format", place, field->formula,
			date_pattern(step, required_object(step, parameters, "targetFormat"), place));
}
