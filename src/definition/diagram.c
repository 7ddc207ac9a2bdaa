/* hierroll.definition_graph: draws a definition as a Mermaid flowchart. */
#include "postgres.h"

#include "utils/builtins.h"

#include "definition/definition_argument.h"
#include "pg/call.h"
#include "pg/mermaid.h"

static void
append_box(StringInfo diagram, const Step *step)
{
	const char *table = step->kind == STEP_SOURCE	 ? step->source.object
						: step->kind == STEP_WRITE	 ? step->write.object
						: step->kind == STEP_DATASET ? step->dataset.name
													 : NULL;

	mermaid_box(diagram, step->number + 1, step->label != NULL ? step->label : step->name,
				table ? psprintf("%s %s", step->action, table) : step->action, table != NULL,
				step->unsupported ? "unsupported" : NULL);
}

SQL_FUNCTION(hierroll_definition_graph);
Datum
hierroll_definition_graph(PG_FUNCTION_ARGS)
{
	const Graph *graph = definition_argument(fcinfo)->graph;
	bool has_unsupported = false;
	StringInfo diagram = mermaid_begin();
	ListCell *cell;
	ListCell *input;

	foreach (cell, graph->steps)
	{
		const Step *step = lfirst(cell);

		append_box(diagram, step);
		foreach (input, step->inputs)
			mermaid_arrow(diagram, ((Step *) lfirst(input))->number + 1, step->number + 1, "-->",
						  NULL);
		has_unsupported |= step->unsupported != NULL;
	}
	if (has_unsupported)
		appendStringInfoString(diagram,
							   "    classDef unsupported stroke:#c00,stroke-dasharray:4\n");
	PG_RETURN_TEXT_P(cstring_to_text(diagram->data));
}
