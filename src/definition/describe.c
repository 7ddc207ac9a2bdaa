/* Lists a definition's nodes, variables and needs. None of this needs its tables to exist. */
#include "postgres.h"

#include "utils/builtins.h"

#include "definition/bind/needs.h"
#include "definition/definition_argument.h"
#include "pg/call.h"
#include "pg/quote.h"
#include "pg/strings.h"

/* Each function returns a row for each item of a list. */
static ForEachState *
iterate(const List *items)
{
	ForEachState *state = palloc(sizeof(ForEachState));

	*state = (ForEachState){items, 0};
	return state;
}

static const void *
next_item(ForEachState *state)
{
	return state->i < list_length(state->l) ? list_nth(state->l, state->i++) : NULL;
}

static Datum
text_or_null(const char *text, bool *isnull)
{
	*isnull = text == NULL;
	return text != NULL ? CStringGetTextDatum(text) : (Datum) 0;
}

static const char *
type_text(ValueType type)
{
	return type == VALUE_UNKNOWN ? NULL : format_type_be(value_type_oid(type));
}

static void *
begin_nodes(FunctionCallInfo fcinfo, TupleDesc columns)
{
	return iterate(definition_argument(fcinfo)->graph->steps);
}

static bool
next_node(void *state, Datum *values, bool *nulls)
{
	const Step *step = next_item(state);

	if (step == NULL)
		return false;
	values[0] = CStringGetTextDatum(step->name);
	values[1] = CStringGetTextDatum(
		step->label != NULL ? psprintf("%s: %s", step->action, step->label) : step->action);
	values[2] = strings_to_array(step->input_names);
	values[3] = BoolGetDatum(step->unsupported == NULL);
	values[4] = text_or_null(step->unsupported, &nulls[4]);
	return true;
}

SQL_FUNCTION(hierroll_definition_nodes);
Datum
hierroll_definition_nodes(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_nodes, next_node);
}

static void *
begin_variables(FunctionCallInfo fcinfo, TupleDesc columns)
{
	return iterate(definition_argument(fcinfo)->graph->variables);
}

static bool
next_variable(void *state, Datum *values, bool *nulls)
{
	const Variable *variable = next_item(state);

	if (variable == NULL)
		return false;
	values[0] = CStringGetTextDatum(variable->name);
	values[1] = text_or_null(variable->is_filter ? "filter" : type_text(variable->type), &nulls[1]);
	values[2] = text_or_null(variable->default_text, &nulls[2]);
	return true;
}

SQL_FUNCTION(hierroll_definition_variables);
Datum
hierroll_definition_variables(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_variables, next_variable);
}

static void *
begin_needs(FunctionCallInfo fcinfo, TupleDesc columns)
{
	return iterate(definition_needs(definition_argument(fcinfo)));
}

static bool
next_need(void *state, Datum *values, bool *nulls)
{
	const Need *need = next_item(state);

	if (need == NULL)
		return false;
	values[0] = CStringGetTextDatum(need->role);
	values[1] = text_or_null(need->table.object, &nulls[1]);
	values[2] = text_or_null(need->field, &nulls[2]);
	values[3] = text_or_null(type_text(need->type), &nulls[3]);
	values[4] = BoolGetDatum(need->field ? need->column != NULL : OidIsValid(need->table.relid));
	values[5] = text_or_null(
		OidIsValid(need->table.relid) ? quote_relation(need->table.relid) : NULL, &nulls[5]);
	values[6] = text_or_null(need->column ? need->column->name : NULL, &nulls[6]);
	return true;
}

SQL_FUNCTION(hierroll_definition_field_uses);
Datum
hierroll_definition_field_uses(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_needs, next_need);
}
