/*
 * Implements hierroll.validate_pipeline: it plans and reads as a run would, but lists the problems
 * and writes nothing.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "pipeline/plan/build.h"
#include "pipeline/plan/field.h"
#include "pipeline/plan/plan.h"
#include "pipeline/rows/row_checks.h"
#include "pipeline/rows/step.h"
#include "registry/object.h"
#include "registry/owner.h"

/* A row of validate_pipeline. */
typedef struct Finding
{
	const Executable *executable; /* NULL for the pipeline as a whole */
	int64 source_rows;			  /* -1 if unknown */
	const char *problem;
} Finding;

typedef struct Validation
{
	const Pipeline *pipeline;
	const PipelinePlan *plan;
	List *findings; /* those not yet returned */
} Validation;

/* A part of the planning that is tried by itself. */
typedef struct PlanPart
{
	Validation *validation;
	Executable *executable;
	const MappingRequest *mapping;
} PlanPart;

static void
make_plan(void *argument)
{
	Validation *validation = argument;
	const Pipeline *pipeline = validation->pipeline;

	validation->plan =
		is_built(pipeline) ? plan_as_built(pipeline) : plan_pipeline(pipeline, false);
}

static void
add_finding(Validation *validation, const Executable *executable, const RowStore *taken,
			const char *problem)
{
	Finding *finding = palloc(sizeof(Finding));

	*finding = (Finding){.executable = executable,
						 .source_rows = taken ? rowstore_count(taken) : -1,
						 .problem = problem};
	validation->findings = lappend(validation->findings, finding);
}

static void
find_executables(void *argument)
{
	Validation *validation = argument;

	validation->plan = plan_executables(validation->pipeline, true);
}

static void
plan_part(void *argument)
{
	const PlanPart *part = argument;
	Field *field;

	if (part->mapping == NULL)
	{
		describe_fields(part->executable);
		return;
	}
	field = field_named(part->executable, part->mapping->target_field);
	if (field != NULL)
		map_field(part->executable, field, part->mapping->source_expression);
}

static bool
try_part(PlanPart part)
{
	const char *problem = problem_text(attempt(plan_part, &part));

	if (problem != NULL)
		add_finding(part.validation, part.executable, NULL, problem);
	return problem == NULL;
}

/* Planning stops at its first error, so this tries each key and each mapping by itself. */
static void
list_planning_problems(Validation *validation, const char *first_problem)
{
	ListCell *cell;
	ListCell *inner;

	if (attempt(find_executables, validation) == NULL)
		foreach (cell, validation->plan->executables)
			if (try_part((PlanPart){validation, lfirst(cell)}))
				foreach (inner, ((Executable *) lfirst(cell))->mappings)
					try_part((PlanPart){validation, lfirst(cell), lfirst(inner)});
	if (validation->findings == NIL)
		add_finding(validation, NULL, NULL, first_problem);
}

static void
check_executables(Validation *validation)
{
	PipelineRows *pipeline_rows = pipeline_rows_create(validation->plan, true);
	ListCell *cell;
	ListCell *problem;

	read_and_check_rows(pipeline_rows);
	foreach (cell, validation->plan->executables)
	{
		const ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		if (rows->problems == NIL)
			add_finding(validation, rows->executable, rows->taken, NULL);
		foreach (problem, rows->problems)
			add_finding(validation, rows->executable, rows->taken, lfirst(problem));
	}
	pipeline_rows_end(pipeline_rows);
}

static void *
find_problems(FunctionCallInfo fcinfo, TupleDesc columns)
{
	StoredObject *object = object_find(required_text(fcinfo, "name"), KIND_PIPELINE);
	SavedRole saved = owner_enter(object);
	Validation *validation = palloc0(sizeof(Validation));
	const char *problem;

	validation->pipeline = pipeline_load(object);
	problem = problem_text(attempt(make_plan, validation));
	if (problem != NULL)
		list_planning_problems(validation, problem);
	else
		check_executables(validation);
	owner_leave(saved);
	return validation;
}

static bool
next_finding(void *state, Datum *values, bool *nulls)
{
	Validation *validation = state;
	const Finding *finding;

	if (validation->findings == NIL)
		return false;
	finding = linitial(validation->findings);
	validation->findings = list_delete_first(validation->findings);
	nulls[0] = finding->executable == NULL;
	values[0] = nulls[0] ? 0 : CStringGetTextDatum(finding->executable->name);
	nulls[1] = finding->source_rows < 0;
	values[1] = Int64GetDatum(finding->source_rows);
	nulls[2] = finding->problem == NULL;
	values[2] = nulls[2] ? 0 : CStringGetTextDatum(finding->problem);
	return true;
}

SQL_FUNCTION(hierroll_validate_pipeline);
Datum
hierroll_validate_pipeline(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, find_problems, next_finding);
}
