/* From a formula to terms: names are resolved, and each call's arguments get their types. */
#include "postgres.h"

#include "miscadmin.h"

#include "formula/calendar.h"
#include "formula/function.h"
#include "formula/unify.h"

static Term *
find_field(const FormulaScope *scope, Resolver resolve, const char *name, Position at)
{
	Operand operand = {0};
	char *base;

	if (resolve(scope->context, name, &operand))
		return term_from_operand(at, operand);
	if (!scope->implied_columns || (base = implied_column_base(name)) == NULL ||
		!resolve(scope->context, base, &operand))
		return NULL;
	return term_implied_column(scope, term_from_operand(at, operand), name + strlen(base));
}

static Term *
translate_name(const FormulaScope *scope, const Formula *name)
{
	Operand operand = {0};
	Term *field;

	if (name->kind == FORMULA_VARIABLE)
	{
		if (scope->variable == NULL || !scope->variable(scope->context, name->text, &operand))
			formula_error(name->at, ERRCODE_UNDEFINED_PARAMETER,
						  psprintf("unknown variable \"%s\"", name->text),
						  "Declare it among the definition's input variables.");
		return term_from_operand(name->at, operand);
	}
	field = find_field(scope, scope->field, name->text, name->at);
	if (field == NULL && name->may_be_text)
		return term_constant(name->at, VALUE_TEXT, name->text);
	if (field == NULL)
		formula_error(name->at, ERRCODE_UNDEFINED_COLUMN,
					  psprintf("unknown field \"%s\"", name->text),
					  "Preview the node's input to see its fields.");
	return field;
}

static Term *
convert_argument(Term *term, char letter)
{
	if (letter == 'p')
		term_check_pattern(term);
	if (letter == 'u' && term->constant != NULL && date_unit_find(term->constant) == NULL)
		formula_error(term->at, ERRCODE_INVALID_PARAMETER_VALUE,
					  psprintf("unknown unit of time \"%s\"", term->constant),
					  "Use year, quarter, month, week, day, hour, minute or second.");
	if (letter == 'a')
		return term_declare(term, &(Declaration){VALUE_UNKNOWN});
	if (letter == 'i')
		return term_to_integer(term);
	return term_convert(term, letter == 'e' ? VALUE_TEXT : function_letter_type(letter),
						letter == 'v' ? CONVERT_LOOSELY : CONVERT_ARGUMENT);
}

static bool
stands_for_members(const Function *function, int position, const Term *term)
{
	return function_letter(function, position) == 'e' && term->value.type == VALUE_MULTI;
}

static Term *
apply_overloads(Position at, List *overloads, List *terms)
{
	const Function *function = function_choose(overloads, terms);
	Term *result =
		term_from_operand(at, (Operand){function->sql, function_letter_type(function->result),
										function->result == 'i'});

	for (int i = 0; i < list_length(terms); i++)
	{
		Term *term = list_nth(terms, i);

		if (stands_for_members(function, i, term))
			term = each_member(term, i);
		result->has_window |= term->has_window;
		result->arguments =
			lappend(result->arguments, convert_argument(term, function_letter(function, i)));
	}
	if (terms != NIL)
	{
		const Term *first = linitial(result->arguments);

		if (function->result == '=')
			result->value = (Operand){function->sql, first->value.type, first->value.is_integer};
		result->value.calendar = first->value.calendar;
	}
	for (int i = 0; i < list_length(terms); i++)
		if (stands_for_members(function, i, list_nth(terms, i)))
			result = any_member(list_nth(terms, i), i, result);
	return result;
}

Term *
apply_function(Position at, const char *name, List *terms)
{
	Dialect dialect = at.origin->dialect;

	return apply_overloads(
		at, function_overloads(function_find(dialect, name), dialect, list_length(terms)), terms);
}

static Term *
translate_call(Translator *translator, const Formula *call)
{
	List *overloads =
		function_overloads(call->function, call->at.origin->dialect, list_length(call->arguments));
	List *terms = NIL;
	ListCell *cell;

	foreach (cell, call->arguments)
	{
		char letter = function_letter(linitial(overloads), foreach_current_index(cell));
		bool is_settled = list_length(overloads) == 1 && letter != 'm';

		terms = lappend(
			terms, translate_formula(translator, lfirst(cell),
									 is_settled ? function_letter_type(letter) : VALUE_UNKNOWN));
	}
	return apply_overloads(call->at, overloads, terms);
}

Term *
translate_window(Translator *translator, const Formula *call, ValueType wanted)
{
	const FormulaScope *scope = translator->scope;
	WindowFrame frame = (call->function->flags & FUNCTION_PEERS)   ? FRAME_PEERS
						: (call->function->flags & FUNCTION_WHOLE) ? FRAME_PARTITION
																   : FRAME_ROW;
	List *terms;
	Operand operand;
	Term *result;

	if (scope->window == NULL || translator->in_window)
		formula_error(call->at, ERRCODE_WINDOWING_ERROR,
					  psprintf("function %s cannot be used", call->text),
					  translator->in_window ? "Compute the inner call in a field of its own."
											: "Only a compute-relative node reads other rows.");
	if (scope->previous != NULL && reads_previous_field(call))
	{
		const Formula *field = linitial(call->arguments);
		Term *carried = find_field(scope, scope->previous, field->text, field->at);

		if (carried != NULL)
			return carried;
	}

	translator->in_window = true;
	terms = translate_all(translator, call->arguments, VALUE_UNKNOWN);
	translator->in_window = false;
	if (list_length(terms) == 3)
	{
		List *results = list_make2(linitial(terms), lthird(terms));

		unify_results(results, wanted);
		terms = list_make3(linitial(results), lsecond(terms), lsecond(results));
	}
	operand = term_finish(apply_function(call->at, call->text, terms));
	operand.sql = psprintf("(%s)", scope->window(scope->context, operand.sql, frame));
	result = term_from_operand(call->at, operand);
	result->has_window = true;
	return result;
}

static Term *
translate_by_kind(Translator *translator, const Formula *formula, ValueType wanted)
{
	switch (formula->kind)
	{
		case FORMULA_CONSTANT:
			return term_constant(formula->at, formula->type, formula->text);
		case FORMULA_FIELD:
		case FORMULA_VARIABLE:
			return translate_name(translator->scope, formula);
		case FORMULA_CALL:
			if ((formula->function->flags & FUNCTION_OUTERMOST) && formula != translator->root)
				formula_error(formula->at, ERRCODE_FEATURE_NOT_SUPPORTED,
							  psprintf("function %s is not the whole formula", formula->text),
							  "Give it a field of its own.");
			if (formula->function->translate != NULL)
				return formula->function->translate(translator, formula, wanted);
			return translate_call(translator, formula);
		case FORMULA_UNSUPPORTED:
			formula_error(formula->at, ERRCODE_FEATURE_NOT_SUPPORTED,
						  psprintf("unsupported %s", formula->text), NULL);
		default:
			formula_error(formula->at, ERRCODE_SYNTAX_ERROR,
						  "syntax error: expected one value, not a list or range",
						  "A list or range goes after \"in\".");
	}
}

static bool
treats_null_as_false(const Formula *formula)
{
	return formula->kind == FORMULA_CALL && (formula->function->translate == translate_logic ||
											 strcmp(formula->text, "is not true") == 0);
}

Term *
translate_formula(Translator *translator, const Formula *formula, ValueType wanted)
{
	bool null_is_false = translator->null_is_false;
	Term *term;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	translator->null_is_false &= treats_null_as_false(formula);
	term = null_is_false ? translate_bare_equality(translator, formula) : NULL;
	if (term == NULL)
		term = translate_by_kind(translator, formula, wanted);
	translator->null_is_false = null_is_false;
	return term;
}

List *
translate_all(Translator *translator, List *formulas, ValueType wanted)
{
	List *terms = NIL;
	ListCell *cell;

	foreach (cell, formulas)
		terms = lappend(terms, translate_formula(translator, lfirst(cell), wanted));
	return terms;
}

Operand
formula_value_sql(const Formula *formula, const FormulaScope *scope, const Declaration *declaration)
{
	Translator translator = {scope, formula};

	/* Only the declaration knows how to read text by its format or separator. */
	bool reads_text = declaration->format != NULL || declaration->separator != NULL;
	Term *term =
		translate_formula(&translator, formula, reads_text ? VALUE_UNKNOWN : declaration->type);

	if (term->value.is_integer && formula->kind != FORMULA_FIELD)
		term = term_convert(term, VALUE_NUMBER, CONVERT_LOOSELY);
	return term_finish(term_declare(term, declaration));
}

const char *
formula_condition_sql(const Formula *formula, const FormulaScope *scope)
{
	Translator translator = {scope, .null_is_false = true};

	return term_finish(term_convert(translate_formula(&translator, formula, VALUE_BOOLEAN),
									VALUE_BOOLEAN, CONVERT_ARGUMENT))
		.sql;
}

bool
scope_find_field(const FormulaScope *scope, const char *name, Operand *operand)
{
	Term *field = find_field(scope, scope->field, name,
							 position_at_place(DIALECT_SAQL, psprintf("field \"%s\"", name)));

	if (field != NULL)
		*operand = term_finish(field);
	return field != NULL;
}
