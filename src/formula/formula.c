/* Building and inspecting formulas. */
#include "postgres.h"

#include <ctype.h>

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "formula/function.h"
#include "formula/tree.h"
#include "pg/strings.h"

#define EXCERPT_CHARACTERS 40

Position
position_at_place(Dialect dialect, const char *place)
{
	Origin *origin = palloc0(sizeof(Origin));

	origin->dialect = dialect;
	origin->place = pstrdup(place);
	return (Position){origin, 0};
}

char *
position_phrase(Position at)
{
	if (at.character == 0)
		return psprintf("in %s", at.origin->place);
	return psprintf("at position %d of %s", at.character, at.origin->place);
}

static int
excerpt_detail(Position at)
{
	const char *rest = at.origin->text;

	if (rest == NULL || at.character == 0)
		return 0;
	for (int i = 1; i < at.character && *rest; i++)
		rest += pg_encoding_mblen(GetDatabaseEncoding(), rest);
	if (*rest == '\0')
		return errdetail("The formula ends there.");
	return errdetail("The formula goes on: %.*s",
					 pg_mbcharcliplen(rest, strlen(rest), EXCERPT_CHARACTERS), rest);
}

void
formula_error(Position at, int sqlstate, const char *problem, const char *hint)
{
	ereport(ERROR, errcode(sqlstate), errmsg("%s %s", problem, position_phrase(at)),
			excerpt_detail(at), hint ? errhint("%s", hint) : 0);
}

void
check_formula_depth(Position at, int depth)
{
	check_stack_depth();
	if (depth > FORMULA_MAX_DEPTH)
		formula_error(at, ERRCODE_STATEMENT_TOO_COMPLEX,
					  psprintf("formula is nested more than %d levels deep", FORMULA_MAX_DEPTH),
					  "Compute a part of it in a field of its own.");
}

void
check_formula_size(Position at, int64 bytes)
{
	if (bytes > FORMULA_MAX_BYTES)
		formula_error(at, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
					  psprintf("formula is longer than %d bytes", FORMULA_MAX_BYTES),
					  "Put a long list of values in a table, and join to it.");
}

void
check_formula_names(Position at, int count)
{
	if (count > FORMULA_MAX_NAMES)
		formula_error(
			at, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
			psprintf("more than %d fields, variables or criteria are used", FORMULA_MAX_NAMES),
			"Split the node into several.");
}

Formula *
make_formula(FormulaKind kind, Position at, const char *text, List *arguments)
{
	Formula *formula = palloc0(sizeof(Formula));
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	formula->kind = kind;
	formula->at = at;
	formula->text = text;
	formula->arguments = arguments;
	formula->size = text != NULL && kind != FORMULA_CALL ? Max(strlen(text), 1) : 1;
	foreach (cell, arguments)
	{
		const Formula *argument = lfirst(cell);

		formula->depth = Max(formula->depth, argument->depth + 1);
		formula->size += argument->size;
	}
	check_formula_depth(at, formula->depth);
	check_formula_size(at, formula->size);
	return formula;
}

Formula *
make_constant(Position at, ValueType type, const char *text)
{
	Formula *constant = make_formula(FORMULA_CONSTANT, at, text, NIL);

	constant->type = text != NULL ? type : VALUE_UNKNOWN;
	return constant;
}

Formula *
make_integer(Position at, int value)
{
	return make_constant(at, VALUE_NUMBER, psprintf("%d", value));
}

Formula *
make_call(Position at, const char *name, List *arguments)
{
	const Function *function = function_find(at.origin->dialect, name);
	Formula *call;

	if (function == NULL)
		return make_formula(FORMULA_UNSUPPORTED, at, psprintf("function %s", name), arguments);
	if (function_overloads(function, at.origin->dialect, list_length(arguments)) == NIL)
		formula_error(at, ERRCODE_SYNTAX_ERROR,
					  psprintf("wrong number of arguments (%d) for function %s",
							   list_length(arguments), name),
					  "The manual's page on formulas lists each function's arguments.");
	call = make_formula(FORMULA_CALL, at, name, arguments);
	call->function = function;
	return call;
}

Formula *
make_unless(Position at, Formula *test)
{
	return make_call(at, "is not true", list_make1(test));
}

Formula *
formula_field(const char *name, const char *place)
{
	return formula_field_in(DIALECT_SAQL, name, VALUE_UNKNOWN, place);
}

Formula *
formula_variable(const char *name, const char *place)
{
	return make_formula(FORMULA_VARIABLE, position_at_place(DIALECT_DPE, place), name, NIL);
}

Formula *
formula_text(const char *text, const char *place)
{
	return formula_constant(DIALECT_SAQL, VALUE_TEXT, text, place);
}

Formula *
formula_field_in(Dialect dialect, const char *name, ValueType declared, const char *place)
{
	Formula *field = make_formula(FORMULA_FIELD, position_at_place(dialect, place), name, NIL);

	field->type = declared;
	return field;
}

Formula *
formula_constant(Dialect dialect, ValueType type, const char *text, const char *place)
{
	return make_constant(position_at_place(dialect, place), type, text);
}

Formula *
formula_list(Dialect dialect, List *values, const char *place)
{
	return make_formula(FORMULA_LIST, position_at_place(dialect, place), NULL, values);
}

Formula *
formula_call(Dialect dialect, const char *name, List *arguments, const char *place)
{
	return make_call(position_at_place(dialect, place), name, arguments);
}

static void
add_name(List **names, const Formula *name)
{
	*names = append_unique_string(*names, name->text);
	check_formula_names(name->at, list_length(*names));
}

bool
is_likely_text(const Formula *field)
{
	if (!field->may_be_text)
		return false;
	for (const char *c = field->text; *c != '\0'; c++)
		if (!isalnum((unsigned char) *c) && !IS_HIGHBIT_SET(*c) && strchr("_.", *c) == NULL)
			return true;
	return !isalpha((unsigned char) field->text[0]) && !IS_HIGHBIT_SET(field->text[0]);
}

static void
collect_uses(const Formula *formula, bool in_previous_row, FormulaUses *uses)
{
	ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (formula->kind == FORMULA_FIELD && !is_likely_text(formula))
	{
		add_name(&uses->fields, formula);
		if (in_previous_row)
			add_name(&uses->previous_fields, formula);
	}
	else if (formula->kind == FORMULA_VARIABLE)
		add_name(&uses->variables, formula);
	else if (formula->kind == FORMULA_UNSUPPORTED)
		add_name(&uses->unsupported, formula);
	else if (formula->kind == FORMULA_CALL && (formula->function->flags & FUNCTION_OUTERMOST))
		uses->multiplies_rows = true;

	foreach (cell, formula->arguments)
		collect_uses(lfirst(cell), reads_previous_field(formula), uses);
}

void
formula_collect_uses(const Formula *formula, FormulaUses *uses)
{
	collect_uses(formula, false, uses);
}

bool
formula_is_previous(const Formula *formula, const char *field)
{
	return reads_previous_field(formula) &&
		   strcmp(((Formula *) linitial(formula->arguments))->text, field) == 0;
}
