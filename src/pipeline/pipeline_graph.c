/* Implements hierroll.pipeline_graph, which draws a pipeline's plan as a Mermaid flowchart. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/call.h"
#include "pg/mermaid.h"
#include "pipeline/command_arguments.h"
#include "pipeline/plan/build.h"
#include "pipeline/plan/plan.h"
#include "registry/owner.h"

static void
draw_executable(StringInfo diagram, const Executable *executable)
{
	const ObjectRequest *request = executable->request;

	mermaid_box(
		diagram, executable->sequence, psprintf("%d. %s", executable->sequence, executable->name),
		psprintf("%s%s%s%s", action_name(request->action),
				 executable->referenced_only ? " referenced rows" : "",
				 request->criteria ? " where " : "", request->criteria ? request->criteria : ""),
		true, NULL);
}

/* An arrow goes from the parent. It is thick if it cascades, and dotted if it is postponed. */
static void
draw_reference(StringInfo diagram, const Executable *child, const Reference *reference)
{
	bool cascades = reference->cascade_parents != NIL;
	const List *parents = cascades ? reference->cascade_parents : list_make1(reference->parent);
	const char *label = psprintf("%s%s%s", reference_name(reference), cascades ? ", cascades" : "",
								 reference->is_postponed ? ", postponed" : "");
	ListCell *cell;

	foreach (cell, parents)
		mermaid_arrow(diagram, ((Executable *) lfirst(cell))->sequence, child->sequence,
					  cascades					? "==>"
					  : reference->is_postponed ? "-.->"
												: "-->",
					  label);
}

static Datum
draw_pipeline(PG_FUNCTION_ARGS)
{
	const StoredObject *object = object_find(required_text(fcinfo, "name"), KIND_PIPELINE);
	const Pipeline *pipeline = pipeline_load(object);
	StringInfo diagram = mermaid_begin();
	const PipelinePlan *plan;
	SavedRole saved;
	ListCell *cell;
	ListCell *inner;

	owner_check_rights(object);
	saved = become_owner(pipeline);
	plan = plan_pipeline(pipeline, is_built(pipeline));
	role_restore(saved);
	foreach (cell, plan->executables)
		draw_executable(diagram, lfirst(cell));
	foreach (cell, plan->executables)
	{
		foreach (inner, ((Executable *) lfirst(cell))->references)
		{
			const Reference *reference = lfirst(inner);

			if (reference->is_mapped || reference->cascade_parents != NIL)
				draw_reference(diagram, lfirst(cell), reference);
		}
	}
	PG_RETURN_TEXT_P(cstring_to_text(diagram->data));
}

SQL_FUNCTION(hierroll_pipeline_graph);
Datum
hierroll_pipeline_graph(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, draw_pipeline);
}
