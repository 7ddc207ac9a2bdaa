/* hierroll.definition_graph: draws a definition as a Mermaid flowchart. */
#include "postgres.h"

#include "utils/builtins.h"

#include "definition/definition_argument.h"
#include "pg/call.h"

/* Mermaid reads quotes, markup and entity codes even in a quoted label. */
static void
append_label(StringInfo diagram, const char *text)
{
	for (const unsigned char *c = (const unsigned char *) text; *c != '\0'; c++)
		if (IS_HIGHBIT_SET(*c) || isalnum(*c) || strchr(" _-.,", *c) != NULL)
			appendStringInfoChar(diagram, *c);
		else
			appendStringInfo(diagram, "#%d;", *c < ' ' ? ' ' : *c);
}

static void
append_box(StringInfo diagram, const Step *step)
{
	const char *table = step->kind == STEP_SOURCE	 ? step->source.object
						: step->kind == STEP_WRITE	 ? step->write.object
						: step->kind == STEP_DATASET ? step->dataset.name
													 : NULL;

	appendStringInfo(diagram, "    n%d%s\"", step->number + 1, table ? "[(" : "[");
	append_label(diagram, step->label != NULL ? step->label : step->name);
	appendStringInfoString(diagram, "<br>");
	append_label(diagram, table ? psprintf("%s %s", step->action, table) : step->action);
	appendStringInfo(diagram, "\"%s%s\n", table ? ")]" : "]",
					 step->unsupported ? ":::unsupported" : "");
}

SQL_FUNCTION(hierroll_definition_graph);
Datum
hierroll_definition_graph(PG_FUNCTION_ARGS)
{
	const Graph *graph = definition_argument(fcinfo)->graph;
	bool has_unsupported = false;
	StringInfoData diagram;
	ListCell *cell;
	ListCell *input;

	initStringInfo(&diagram);
	appendStringInfoString(&diagram, "flowchart LR\n");
	foreach (cell, graph->steps)
	{
		const Step *step = lfirst(cell);

		append_box(&diagram, step);
		foreach (input, step->inputs)
			appendStringInfo(&diagram, "    n%d --> n%d\n", ((Step *) lfirst(input))->number + 1,
							 step->number + 1);
		has_unsupported |= step->unsupported != NULL;
	}
	if (has_unsupported)
		appendStringInfoString(&diagram,
							   "    classDef unsupported stroke:#c00,stroke-dasharray:4\n");
	PG_RETURN_TEXT_P(cstring_to_text(diagram.data));
}
