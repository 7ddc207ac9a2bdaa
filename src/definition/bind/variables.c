/* Reads the values of a run's variables, and passes them to its SQL as parameters. */
#include "postgres.h"

#include "definition/bind/bind.h"
#include "pg/strings.h"

static char *
variable_place(const Variable *variable)
{
	return psprintf("variable \"%s\"", variable->name);
}

/* Returns NULL if the caller gave the variable no value. */
static const Doc *
given_value(const Binding *binding, const Variable *variable)
{
	ListCell *cell;

	if (binding->values == NULL)
		return NULL;
	foreach (cell, binding->values->members)
	{
		const Doc *value = lfirst(cell);

		if (value->kind != DOC_NULL && strcmp(value->key, variable->name) == 0)
			return value;
	}
	return NULL;
}

static void
refuse_missing_value(const Binding *binding, const Variable *variable)
{
	if (binding->mode == BIND_TO_RUN)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_PARAMETER),
				errmsg("%s has no value", variable_place(variable)),
				errdetail("Node \"%s\" needs it, and it has no default.", binding->step->name),
				errhint("Pass it in \"variables\"."));
}

static Datum
read_members(const Doc *list, const Variable *variable)
{
	List *members = NIL;
	bool fits = list->kind == DOC_ARRAY && variable->type == VALUE_MULTI;
	ListCell *cell;

	foreach (cell, list->members)
	{
		const char *member = ((Doc *) lfirst(cell))->text;

		fits &= member != NULL;
		members = lappend(members, unconstify(char *, member));
	}
	if (!fits)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("value of %s does not have the type %s", variable_place(variable),
					   value_type_name(variable->type)),
				errhint("Pass a string or a number, or a list of them for a multi-value."));
	return strings_to_array(members);
}

static Datum
read_value(const Binding *binding, const Variable *variable, bool *isnull)
{
	const Doc *given = given_value(binding, variable);
	const char *text = given ? given->text : variable->default_text;

	*isnull = given == NULL && text == NULL;
	if (*isnull)
	{
		refuse_missing_value(binding, variable);
		return (Datum) 0;
	}
	if (text == NULL)
		return read_members(given, variable);
	return value_from_text(text, variable->type, variable_place(variable), isnull);
}

bool
resolve_variable(void *reader, const char *name, Operand *operand)
{
	Binding *binding = ((FieldReader *) reader)->binding;
	Variable *variable = graph_find_variable(binding->graph, name);
	int index = 0;

	if (variable == NULL || variable->type == VALUE_UNKNOWN)
		return false;
	while (index < list_length(binding->parameters) &&
		   list_nth(binding->parameters, index) != variable)
		index++;
	if (index == list_length(binding->parameters))
	{
		bool isnull;
		Datum value = read_value(binding, variable, &isnull);

		query_add_param(&binding->inputs, value_type_oid(variable->type), value, isnull);
		binding->parameters = lappend(binding->parameters, variable);
	}
	Assert(binding->inputs.params->numParams == list_length(binding->parameters));
	*operand = (Operand){.sql = psprintf("$%d", index + 1), .type = variable->type};
	return true;
}

const Formula *
filter_variable_condition(Binding *binding, const char *name)
{
	const Variable *variable = graph_find_variable(binding->graph, name);
	const Doc *given = given_value(binding, variable);
	const char *text = given ? given->text : variable->default_text;
	const char *place =
		psprintf("%s of node \"%s\"", variable_place(variable), binding->step->name);

	Assert(variable->is_filter && binding->graph->read_filter != NULL);
	if (given == NULL && text == NULL)
	{
		if (binding->step->filter.condition == NULL)
			refuse_missing_value(binding, variable);
		return binding->step->filter.condition;
	}
	if (text != NULL && text[strspn(text, " \t\r\n")] != '{')
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("value of %s is not a filter", place),
				errhint("Pass a JSON object with \"filterCondition\" and \"criteria\"."));
	return binding->graph->read_filter(binding->graph, text ? document_parse(text) : given, place);
}

void
check_variable_values(const Binding *binding)
{
	List *names = NIL;
	ListCell *cell;

	if (binding->values == NULL)
		return;
	foreach (cell, binding->graph->variables)
		names = lappend(names, unconstify(char *, ((Variable *) lfirst(cell))->name));
	foreach (cell, binding->values->members)
		if (find_string(names, ((Doc *) lfirst(cell))->key) < 0)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_PARAMETER),
					errmsg("variable \"%s\" does not exist", ((Doc *) lfirst(cell))->key),
					errhint("The definition has %s.", names ? join_strings(names, ", ") : "none"));
}
