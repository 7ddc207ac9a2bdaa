/*
 * Takes the steps of planning in order. Building, validating and running each plan afresh, so no
 * plan can be out of date.
 */
#include "postgres.h"

#include "pipeline/plan/build.h"
#include "pipeline/plan/cascade.h"
#include "pipeline/plan/field.h"
#include "pipeline/plan/implied_tables.h"
#include "pipeline/plan/map_references.h"
#include "pipeline/plan/order.h"
#include "pipeline/plan/plan.h"
#include "pipeline/plan/row_ids.h"
#include "pipeline/plan/undeclared.h"

PipelinePlan *
plan_executables(const Pipeline *pipeline, bool keeps_build)
{
	PipelinePlan *plan = palloc0(sizeof(PipelinePlan));
	ListCell *cell;

	plan->pipeline = pipeline;
	plan->declared = load_reference_requests(pipeline);
	foreach (cell, load_object_requests(pipeline))
		add_executable(plan, lfirst(cell));
	add_implied_executables(plan, keeps_build);
	return plan;
}

static void
map_fields(Executable *executable, bool keeps_build)
{
	ListCell *cell;

	map_fields_by_name(executable);

	/* The build of a delete lists only its key, and so says nothing of the other fields. */
	if (keeps_build && !is_delete(executable))
		unmap_other_fields(executable, columns_mapped_at_build(executable));
	foreach (cell, executable->mappings)
	{
		const MappingRequest *mapping = lfirst(cell);
		Field *field = field_named(executable, mapping->target_field);

		if (field != NULL)
			map_field(executable, field, mapping->source_expression);
	}
}

PipelinePlan *
plan_pipeline(const Pipeline *pipeline, bool keeps_build)
{
	PipelinePlan *plan = plan_executables(pipeline, keeps_build);
	ListCell *cell;

	foreach (cell, plan->executables)
	{
		describe_fields(lfirst(cell));
		map_fields(lfirst(cell), keeps_build);
	}
	foreach (cell, plan->executables)
		choose_row_ids(lfirst(cell));
	map_references(plan);
	find_undeclared_references(plan);
	order_executables(plan);
	trace_cascades(plan);
	return plan;
}

PipelinePlan *
plan_as_built(const Pipeline *pipeline)
{
	PipelinePlan *plan = plan_pipeline(pipeline, true);

	check_build(plan);
	return plan;
}
