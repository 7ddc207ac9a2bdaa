/* hierroll.validate_pipeline */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "pipeline/pipeline.h"
#include "registry/owner.h"

/* A row of validate_pipeline. */
typedef struct Finding
{
	const Executable *executable; /* NULL for the pipeline as a whole */
	int64 source_rows;			  /* -1 if unknown */
	const char *problem;
} Finding;

static void
plan_as_built(void *argument)
{
	Pipeline *pipeline = argument;

	pipeline->keeps_build = is_built(pipeline);
	plan_pipeline(pipeline);
	if (pipeline->keeps_build)
		check_build(pipeline);
}

static List *
add_finding(List *findings, const Executable *executable, const char *problem)
{
	Finding *finding = palloc(sizeof(Finding));

	*finding = (Finding){
		executable,
		executable && executable->rows ? tuplestore_tuple_count(executable->rows->store) : -1,
		problem};
	return lappend(findings, finding);
}

static void *
find_problems(FunctionCallInfo fcinfo, TupleDesc columns)
{
	StoredObject *object = object_find(required_text(fcinfo, "name"), KIND_PIPELINE);
	SavedRole saved = owner_enter(object);
	Pipeline *pipeline = pipeline_load(object);
	List **findings = palloc0(sizeof(List *));
	const char *problem = problem_text(attempt(plan_as_built, pipeline));
	ListCell *cell;
	ListCell *inner;

	if (problem != NULL)
	{
		*findings = add_finding(NIL, NULL, problem);
		pipeline->executables = pipeline->reading_order = NIL;
	}
	pipeline->collects_problems = true;
	select_and_check(pipeline);
	foreach (cell, pipeline->executables)
	{
		const Executable *executable = lfirst(cell);

		foreach (inner, executable->problems ? executable->problems : list_make1(NULL))
			*findings = add_finding(*findings, executable, lfirst(inner));
	}
	release_rows(pipeline);
	owner_leave(saved);
	return findings;
}

static bool
next_finding(void *state, Datum *values, bool *nulls)
{
	List **findings = state;
	const Finding *finding;

	if (*findings == NIL)
		return false;
	finding = linitial(*findings);
	*findings = list_delete_first(*findings);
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
