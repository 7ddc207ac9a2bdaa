/* The values that many of a recipe's actions have: choices, types, names and formulas. */
#include "postgres.h"

#include "definition/read/recipe/recipe_action.h"
#include "formula/pattern.h"
#include "pg/strings.h"

#define MAX_SCALE 100

bool
recipe_same_word(const char *a, const char *b)
{
	for (;; a++, b++)
	{
		a += strspn(a, "_ ");
		b += strspn(b, "_ ");
		if (pg_ascii_tolower(*a) != pg_ascii_tolower(*b))
			return false;
		if (*a == '\0')
			return true;
	}
}

int
recipe_choice(Step *step, const Doc *object, const char *key, const char *const *choices)
{
	const char *word = doc_text_or(object, key, choices[0]);

	for (int i = 0; choices[i] != NULL; i++)
		if (recipe_same_word(word, choices[i]))
			return i;
	return step_choice(step, object, key, choices);
}

ValueType
recipe_type(Step *step, const Doc *object, const char *key)
{
	static const ValueType types[] = {VALUE_UNKNOWN,  VALUE_TEXT, VALUE_NUMBER,
									  VALUE_DATETIME, VALUE_DATE, VALUE_MULTI};

	return types[recipe_choice(
		step, object, key, CHOICES("", "TEXT", "NUMBER", "DATETIME", "DATE_ONLY", "MULTIVALUE"))];
}

/* Lengths and precisions are left out, since a table here can hold any value. */
Declaration
recipe_declaration(Step *step, const Doc *object)
{
	Declaration declared = {.type = recipe_type(step, object, "type")};
	const char *format = doc_text_or(object, "format", NULL);

	if (declared.type == VALUE_NUMBER && doc_text_or(object, "scale", NULL) != NULL)
	{
		declared.has_scale = true;
		declared.scale = doc_int(object, "scale", 0);
		if (declared.scale < 0 || declared.scale > MAX_SCALE)
			ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
					errmsg("\"scale\" in node \"%s\" is out of range", step->name),
					errhint("Give a number from 0 to %d.", MAX_SCALE));
	}

	/* A format is mostly for display, so one that could not read a date does no harm. */
	if (value_is_date(declared.type) && format != NULL && pattern_unknown_letter(format) == 0)
		declared.format = format;
	return declared;
}

List *
recipe_names(const Step *step, const Doc *object, const char *key)
{
	List *texts = doc_texts(object, key);
	List *names = NIL;
	ListCell *cell;

	if (list_length(texts) > MAX_NODE_FIELDS)
		refuse_too_many_fields(step);
	foreach (cell, texts)
		if (*(char *) lfirst(cell) != '\0')
			names = append_unique_string(names, lfirst(cell));
	return names;
}

Formula *
recipe_field(const char *name, const char *place)
{
	return formula_field_in(DIALECT_RECIPE, name, VALUE_UNKNOWN, place);
}

Formula *
recipe_text(const char *text, const char *place)
{
	return formula_constant(DIALECT_RECIPE, VALUE_TEXT, text, place);
}

Formula *
recipe_call_array(const char *name, const char *place, Formula **arguments)
{
	List *list = NIL;

	for (; *arguments != NULL; arguments++)
		list = lappend(list, *arguments);
	return formula_call(DIALECT_RECIPE, name, list, place);
}
