/*
 * Implements hierroll.run_pipeline: it plans, reads all source rows, writes them, and keeps the
 * counts.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "pg/call.h"
#include "pg/snapshot.h"
#include "pipeline/plan/build.h"
#include "pipeline/plan/plan.h"
#include "pipeline/rows/remembered.h"
#include "pipeline/rows/row_checks.h"
#include "pipeline/run/write_executables.h"
#include "registry/catalog.h"
#include "registry/object.h"
#include "registry/owner.h"
#include "registry/run_log.h"

static List *
lock_sources(const PipelinePlan *plan)
{
	List *relids = NIL;
	ListCell *cell;

	foreach (cell, plan->executables)
		relids = list_concat(relids, lock_for_reading(((Executable *) lfirst(cell))->source));
	return relids;
}

/* Returns the number of rows written. */
static int64
store_counts(const Pipeline *pipeline, const List *outcomes)
{
	int64 written = 0;
	ListCell *cell;

	catalog_query("DELETE FROM hierroll.pipeline_count WHERE object_id = $1::int",
				  pipeline->object->id_text);
	foreach (cell, outcomes)
	{
		const Outcome *outcome = lfirst(cell);
		const WriteCounts *counts = &outcome->counts;
		uint64 columns[] = {counts->inserted,  counts->updated,		counts->deleted,
							counts->unchanged, outcome->unresolved, counts->unmatched};
		char *texts[lengthof(columns)];

		for (int i = 0; i < lengthof(columns); i++)
			texts[i] = psprintf(UINT64_FORMAT, columns[i]);
		catalog_query(
			"INSERT INTO hierroll.pipeline_count "
			"(object_id, name, inserted, updated, deleted, unchanged, unresolved, unmatched) "
			"VALUES ($1::int, $2, "
			"$3::int8, $4::int8, $5::int8, $6::int8, $7::int8, $8::int8)",
			pipeline->object->id_text, outcome->rows->executable->name, texts[0], texts[1],
			texts[2], texts[3], texts[4], texts[5]);
		written += counts->inserted + counts->updated + counts->deleted;
	}
	return written;
}

/* Returns a list of Outcome. */
static List *
run_as_built(const Pipeline *pipeline)
{
	const PipelinePlan *plan;
	const List *sources;
	PipelineRows *rows;
	List *outcomes;

	if (!is_built(pipeline))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("pipeline \"%s\" is not built", pipeline->object->name),
				errhint("Call hierroll.build_pipeline after adding or removing objects."));
	plan = plan_as_built(pipeline);

	lock_remembered_targets(plan);
	sources = lock_sources(plan);
	PushActiveSnapshot(GetTransactionSnapshot());
	check_snapshot_covers(sources);
	rows = pipeline_rows_create(plan, false);
	read_and_check_rows(rows);
	outcomes = write_executables(rows);
	pipeline_rows_end(rows);
	PopActiveSnapshot();
	return outcomes;
}

static Datum
run_pipeline(PG_FUNCTION_ARGS)
{
	StoredObject *object = object_open(required_text(fcinfo, "name"), KIND_PIPELINE, true);
	Run run = run_begin();
	SavedRole saved = owner_enter(object);
	const Pipeline *pipeline = pipeline_load(object);
	const List *outcomes = run_as_built(pipeline);

	owner_leave(saved);
	run.rows_written = store_counts(pipeline, outcomes);
	run_log_add(object, &run);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_run_pipeline);
Datum
hierroll_run_pipeline(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, run_pipeline);
}
