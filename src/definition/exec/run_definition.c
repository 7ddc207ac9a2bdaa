/* hierroll.run_definition: reads all the outputs under one snapshot, and then writes them. */
#include "postgres.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "definition/definition_argument.h"
#include "definition/exec/dataset.h"
#include "definition/exec/output.h"
#include "pg/call.h"
#include "pg/snapshot.h"
#include "registry/created_relation.h"
#include "registry/object.h"
#include "registry/owner.h"
#include "registry/run_log.h"

static uint64
run_outputs(const Definition *definition, const Doc *values)
{
	RunPlan plan = run_plan(definition, BIND_TO_RUN, values);
	const Step *writing = NULL;
	ErrorContextCallback context = {error_context_stack, step_error_context, &writing};
	uint64 written = 0;
	ListCell *cell;

	/* Someone else's table is refused before the work, and not after. */
	foreach (cell, plan.outputs)
	{
		const RangeVar *dataset = ((Output *) lfirst(cell))->dataset;

		if (dataset != NULL && definition->options.adopt)
			dataset_adopt(definition, dataset, ((Output *) lfirst(cell))->rows);
		if (dataset != NULL)
			created_relation_find(definition->object, dataset->schemaname, dataset->relname);
	}

	/* The definition and its tables are locked by now. */
	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	check_snapshot_covers(plan.stages->binding->read_relids);
	foreach (cell, plan.outputs)
		output_read(lfirst(cell), plan.stages);
	error_context_stack = &context;
	foreach (cell, plan.outputs)
	{
		writing = ((Output *) lfirst(cell))->step;
		written += output_write(lfirst(cell), definition->object);
	}
	error_context_stack = context.previous;
	PopActiveSnapshot();
	return written;
}

static Datum
run_definition(PG_FUNCTION_ARGS)
{
	const StoredObject *object = object_open(required_text(fcinfo, "name"), KIND_DEFINITION, true);
	Run run = run_begin();
	SavedRole saved = definition_enter(object);
	const Definition *definition = definition_load(object);

	if (definition_adopt_datasets(definition))
		definition = definition_load(object);
	run.rows_written = run_outputs(definition, variables_argument(fcinfo));
	owner_leave(saved);
	run_log_add(object, &run);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_run_definition);
Datum
hierroll_run_definition(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, run_definition);
}
