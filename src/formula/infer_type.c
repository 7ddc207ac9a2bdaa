/* Works out the types of a formula's fields from the calls that use them. */
#include "postgres.h"

#include "miscadmin.h"

#include "formula/function.h"
#include "formula/infer_type.h"

typedef struct Inference
{
	FieldUse use;
	void *context;
} Inference;

typedef enum Role
{
	ROLE_OTHER,
	ROLE_COMPARED, /* it has the type of the call's other compared arguments */
	ROLE_RESULT,   /* it has the type of the call */
} Role;

static Role
argument_role(const Formula *call, int position)
{
	const Function *function = call->function;
	bool is_last = position == list_length(call->arguments) - 1;

	if (call->kind != FORMULA_CALL)
		return ROLE_RESULT;
	if (function->translate == translate_comparison || function->translate == translate_in)
		return ROLE_COMPARED;
	if (function->translate == translate_searched_case)
		return position % 2 == 1 || is_last ? ROLE_RESULT : ROLE_OTHER;
	if (function->translate == translate_simple_case)
		return (position > 0 && position % 2 == 0) || is_last ? ROLE_RESULT : ROLE_COMPARED;
	if ((function->flags & FUNCTION_WINDOW) && function->result == '=')
		return position == 1 ? ROLE_OTHER : ROLE_RESULT;
	return function->result == '=' ? ROLE_RESULT : ROLE_OTHER;
}

/* The last overload is the most general one. */
static const Function *
plain_overload(const Formula *call)
{
	return llast(
		function_overloads(call->function, call->at.origin->dialect, list_length(call->arguments)));
}

/* What the text constants among the arguments of a role say of the others. */
static int
constant_uses(const Formula *call, Role role)
{
	int uses = 0;

	for (int i = 0; i < list_length(call->arguments); i++)
	{
		const Formula *argument = list_nth(call->arguments, i);
		Datum number;

		if (argument_role(call, i) != role)
			continue;
		if (argument->kind == FORMULA_LIST)
			uses |= constant_uses(argument, ROLE_RESULT);
		else if (argument->kind == FORMULA_CONSTANT && argument->type == VALUE_TEXT &&
				 argument->text[0] != '\0')
			uses |= value_try_text(argument->text, VALUE_NUMBER, &number)	  ? USE_EQUALS_DIGITS
					: value_try_text(argument->text, VALUE_DATETIME, &number) ? 0
																			  : USE_WITH_WORD;
	}
	return uses;
}

static ValueType known_type(const Inference *inference, const Formula *formula);

static ValueType
role_type(const Inference *inference, const Formula *call, Role role)
{
	ValueType type = VALUE_UNKNOWN;

	for (int i = 0; i < list_length(call->arguments) && type == VALUE_UNKNOWN; i++)
		if (argument_role(call, i) == role)
			type = known_type(inference, list_nth(call->arguments, i));
	return type;
}

/* A text constant says nothing, since it may stand for a date or a number. */
static ValueType
known_type(const Inference *inference, const Formula *formula)
{
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	switch (formula->kind)
	{
		case FORMULA_CONSTANT:
			return formula->type == VALUE_TEXT ? VALUE_UNKNOWN : formula->type;
		case FORMULA_FIELD:
			return is_likely_text(formula)
					   ? VALUE_UNKNOWN
					   : inference->use(inference->context, formula->text, VALUE_UNKNOWN, 0);
		case FORMULA_RANGE:
			return VALUE_DATETIME;
		case FORMULA_LIST:
			return role_type(inference, formula, ROLE_RESULT);
		case FORMULA_CALL:
			if (formula->function->translate == translate_plus)
				return constant_uses(formula, ROLE_OTHER) & USE_WITH_WORD
						   ? VALUE_TEXT
						   : role_type(inference, formula, ROLE_OTHER);
			if (formula->function->result == '=')
				return role_type(inference, formula, ROLE_RESULT);
			return function_letter_type(plain_overload(formula)->result);
		default:
			return VALUE_UNKNOWN;
	}
}

/* Whether it is a recipe's sum or difference that gives a date, or that takes one away. */
static bool
starts_from_date(const Inference *inference, const Formula *call, ValueType wanted)
{
	bool subtracts = strcmp(call->text, "-") == 0;

	if (!traits_at(call->at)->casts_as_spark || list_length(call->arguments) != 2 ||
		(!subtracts && call->function->translate != translate_plus))
		return false;
	if (value_is_date(known_type(inference, lsecond(call->arguments))))
		return subtracts;
	return value_is_date(wanted);
}

static ValueType
other_argument_type(const Inference *inference, const Formula *call, int position, ValueType wanted)
{
	if (position == 0 && starts_from_date(inference, call, wanted))
		return VALUE_DATETIME;
	if (call->function->translate == translate_plus)
		return wanted == VALUE_NUMBER ||
					   (wanted == VALUE_UNKNOWN && known_type(inference, call) == VALUE_NUMBER)
				   ? VALUE_NUMBER
				   : VALUE_UNKNOWN;
	if (call->function->translate == translate_to_date && position == 0)
		return list_length(call->arguments) == 1 ? VALUE_NUMBER : VALUE_DATETIME;
	if (call->function->translate == translate_searched_case)
		return VALUE_BOOLEAN;
	return function_letter_type(function_letter(plain_overload(call), position));
}

/* Where a date may be meant, text that is no number need not be one. */
static bool
takes_dates_too(const Formula *call, ValueType wanted)
{
	return call->function->translate == translate_to_date ||
		   (strcmp(call->text, "-") == 0 && list_length(call->arguments) == 2 &&
			wanted != VALUE_NUMBER && wanted != VALUE_UNKNOWN);
}

static int
argument_uses(const Inference *inference, const Formula *call, Role role, ValueType wanted,
			  int uses)
{
	Translation translate = call->kind == FORMULA_CALL ? call->function->translate : NULL;

	if (role == ROLE_RESULT)
		return translate == translate_extreme ? uses | USE_BY_VALUE : uses;
	if (role == ROLE_OTHER && translate == translate_plus && traits_at(call->at)->plus_joins_text)
		return wanted == VALUE_UNKNOWN && known_type(inference, call) == VALUE_UNKNOWN
				   ? USE_BY_VALUE
				   : uses & USE_IS_HINT;
	if (role == ROLE_OTHER)
		return takes_dates_too(call, wanted) ? USE_IS_HINT : 0;
	uses = constant_uses(call, role);
	if (role_type(inference, call, role) != VALUE_UNKNOWN)
		return uses & USE_WITH_WORD;
	return call->text[0] == '<' || call->text[0] == '>' ? uses | USE_BY_VALUE : uses;
}

/* Spark converts text wherever it meets a number, so only a declaration shows a field to be one. */
static void
report_use(const Inference *inference, const Formula *field, ValueType wanted, int uses)
{
	if (field->type != VALUE_UNKNOWN)
	{
		wanted = field->type;
		uses = wanted == VALUE_TEXT ? USE_WITH_WORD : 0;
	}
	else if (traits_at(field->at)->casts_as_spark)
		uses |= USE_IS_HINT;
	inference->use(inference->context, field->text, wanted, uses);
}

static void
infer(const Inference *inference, const Formula *formula, ValueType wanted, int uses)
{
	ValueType types[] = {
		[ROLE_COMPARED] = role_type(inference, formula, ROLE_COMPARED), [ROLE_RESULT] = wanted};
	int role_uses[] = {[ROLE_OTHER] = -1, [ROLE_COMPARED] = -1, [ROLE_RESULT] = -1};

	check_stack_depth();
	if (formula->kind == FORMULA_FIELD && !is_likely_text(formula))
		report_use(inference, formula, wanted, uses);
	if (wanted == VALUE_UNKNOWN)
		types[ROLE_RESULT] = role_type(inference, formula, ROLE_RESULT);
	for (int i = 0; i < list_length(formula->arguments); i++)
	{
		Role role = argument_role(formula, i);

		if (role_uses[role] < 0)
			role_uses[role] = argument_uses(inference, formula, role, wanted, uses);
		infer(inference, list_nth(formula->arguments, i),
			  role == ROLE_OTHER ? other_argument_type(inference, formula, i, wanted) : types[role],
			  role_uses[role]);
	}
}

ValueType
formula_infer(const Formula *formula, ValueType wanted, int uses, FieldUse use, void *context)
{
	Inference inference = {use, context};

	infer(&inference, formula, wanted, uses);
	return known_type(&inference, formula);
}
