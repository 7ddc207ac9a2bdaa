/* Brings terms to one type, and ids to one form, so that they can be compared or chosen from. */
#include "postgres.h"

#include "formula/id_form.h"
#include "formula/unify.h"

/* The one type beside text among the terms: VALUE_TEXT if there is none. */
static ValueType
type_beside_text(List *terms)
{
	ValueType found = VALUE_TEXT;
	ListCell *cell;

	foreach (cell, terms)
	{
		const Term *term = lfirst(cell);
		ValueType type = term->value.type;

		if (type == VALUE_UNKNOWN || type == VALUE_TEXT || type == found)
			continue;
		if (found != VALUE_TEXT && !(value_is_date(found) && value_is_date(type)))
			term_mismatch(term, found);
		found = found == VALUE_TEXT ? type : VALUE_DATETIME;
	}
	return found;
}

/* Text beside a date may hold a time of day, which must not be lost. */
static bool
may_hold_time(List *terms)
{
	ListCell *cell;

	foreach (cell, terms)
	{
		const Term *term = lfirst(cell);

		if (term->value.type == VALUE_TEXT &&
			(term->constant == NULL || strchr(term->constant, ':') != NULL))
			return true;
	}
	return false;
}

/* Integers stay as they are if all are, so that a column's index and statistics serve. */
ValueType
unify_as(List *terms, ValueType type)
{
	bool all_integers = type == VALUE_NUMBER;
	ListCell *cell;

	foreach (cell, terms)
	{
		Term *term = lfirst(cell);

		if (type == VALUE_NUMBER && !term_is_blank(term) && term_reads_as(term, type))
			lfirst(cell) = term = term_constant(term->at, type, term->constant);
		all_integers &= term->value.is_integer;
	}
	foreach (cell, terms)
		if (!all_integers)
			lfirst(cell) = term_convert(lfirst(cell), type, CONVERT_LOOSELY);
	return type;
}

ValueType
unify_compared(List *terms)
{
	ValueType type = type_beside_text(terms);

	return unify_as(terms, type == VALUE_DATE && may_hold_time(terms) ? VALUE_DATETIME : type);
}

ValueType
unify_results(List *terms, ValueType wanted)
{
	ValueType type;
	ListCell *cell;

	if (wanted != VALUE_UNKNOWN)
		return unify_as(terms, wanted);
	type = type_beside_text(terms);
	foreach (cell, terms)
	{
		const Term *term = lfirst(cell);

		if (term->value.type == VALUE_TEXT && type != VALUE_MULTI && !term_reads_as(term, type))
			return unify_as(terms, VALUE_TEXT);
	}
	return unify_compared(terms);
}

bool
term_may_be_id(const Term *term)
{
	return term->constant != NULL ? other_id_form(term->constant) != NULL : !term->is_date_part;
}

void
unify_id_forms(List *terms)
{
	bool meets_id = false;
	ListCell *cell;

	for_each_from (cell, terms, 1)
		meets_id |= term_may_be_id(lfirst(cell));
	if (!meets_id || !term_may_be_id(linitial(terms)))
		return;
	foreach (cell, terms)
		if (term_may_be_id(lfirst(cell)))
			lfirst(cell) = term_wrap(VALUE_TEXT, "hierroll.formula_long_id(@1)", lfirst(cell));
}
