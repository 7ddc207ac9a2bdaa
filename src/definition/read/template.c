/* Finds the template variables that a node still holds. */
#include "postgres.h"

#include "miscadmin.h"

#include "definition/read/template.h"

/* Whether a value says nothing of the rows: a label, a tuning key, or the name of an input. */
static bool
is_incidental(const Doc *value)
{
	static const char *const keys[] = {
		"label",  "description", "comment",	   "comments",		"_comment",	   "runtime",
		"folder", "folderid",	 "folderName", "sampleDetails", "SFDCtoken",   "fullRefreshToken",
		"source", "sources",	 "left",	   "right",			"incremental", "connectionName"};

	if (value->key == NULL)
		return false;
	for (int i = 0; i < lengthof(keys); i++)
		if (pg_strcasecmp(value->key, keys[i]) == 0)
			return true;

	/* Beside an alias, a dataset's name is its label. */
	return strcmp(value->key, "name") == 0 && doc_get(value->parent, "alias");
}

static const char *
template_variable_in(const char *text)
{
	const char *start = text != NULL ? strstr(text, "${") : NULL;
	const char *end = start != NULL ? strchr(start, '}') : NULL;

	return end != NULL ? pnstrdup(start, end + 1 - start) : NULL;
}

/* The first ${...} that an app template's installer would have filled in, or NULL. */
static const char *
find_template_variable(const Doc *value)
{
	const char *found;
	ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (value == NULL || is_incidental(value))
		return NULL;
	if ((found = template_variable_in(value->key)) || (found = template_variable_in(value->text)))
		return found;
	foreach (cell, value->members)
		if ((found = find_template_variable(lfirst(cell))) != NULL)
			return found;
	return NULL;
}

static void
set_unfilled(Step *step, const char *variable)
{
	step_set_unsupported(step, psprintf("template variable %s is not filled in", variable));
}

static void
drop_unfilled_inputs(const Graph *graph, Step *step)
{
	ListCell *cell;

	foreach (cell, step->input_names)
	{
		const char *variable = template_variable_in(lfirst(cell));

		if (variable == NULL || graph_find_step(graph, lfirst(cell)) != NULL)
			continue;
		set_unfilled(step, variable);
		step->input_names = foreach_delete_current(step->input_names, cell);
	}
}

bool
template_is_filled(Step *step, const Doc *value)
{
	const char *variable = find_template_variable(value);

	if (variable != NULL)
		set_unfilled(step, variable);
	return variable == NULL;
}

void
template_drop_unfilled_inputs(const Graph *graph)
{
	ListCell *cell;

	foreach (cell, graph->steps)
		drop_unfilled_inputs(graph, lfirst(cell));
}
