/* hierroll.verify: the difference that a full refresh would write, as rows. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/memutils.h"

#include "pg/call.h"
#include "pg/memory.h"
#include "pg/snapshot.h"
#include "stored/refresh_plan.h"

static const char *const change_names[ROW_CHANGES] = {"extra", "stale", "missing"};

static void
return_row(TupleTableSlot *row, void *argument)
{
	const ReturnSetInfo *result = argument;

	tuplestore_putvalues(result->setResult, result->setDesc, row->tts_values, row->tts_isnull);
}

static void
return_changed_rows(const Difference *table, bool has_measures, RowChange change,
					ReturnSetInfo *result)
{
	QueryInputs inputs = difference_rows(table, change);
	const char *fresh = "pg_catalog.to_jsonb(fresh.*) OPERATOR(pg_catalog.-) 'hierroll_ctid'";

	query_read(psprintf("SELECT %u::pg_catalog.regclass, '%s'::pg_catalog.text, "
						"fresh.node_id::pg_catalog.text, %s::pg_catalog.text, "
						"pg_catalog.to_jsonb(stored.*) OPERATOR(pg_catalog.-) 'ctid', "
						"(%s)::pg_catalog.jsonb FROM fresh LEFT JOIN (%s) stored "
						"ON stored.ctid OPERATOR(pg_catalog.=) fresh.hierroll_ctid",
						table->relid, change_names[change],
						has_measures ? "fresh.measure_type" : "NULL",
						change == ROW_EXTRA ? "NULL" : fresh, difference_select(table)),
			   &inputs, "returning rows", return_row, result);
}

static void
verify(const char *name, ReturnSetInfo *result)
{
	StoredHierarchy *stored = stored_hierarchy_load(object_find(name, KIND_HIERARCHY));
	SavedRole saved = stored_hierarchy_enter(stored);
	const RefreshPlan *plan = refresh_plan_open(stored, NULL);
	ListCell *cell;

	check_snapshot_covers(plan->sources);
	refresh_plan_compare(plan);
	foreach (cell, plan->tables)
	{
		const Difference *table = lfirst(cell);

		for (RowChange change = 0; change < ROW_CHANGES; change++)
			if (tuplestore_tuple_count(table->rows[change]) > 0)
				return_changed_rows(table, table != plan->node_table, change, result);
	}
	refresh_plan_close(plan);
	owner_leave(saved);
}

SQL_FUNCTION(hierroll_verify);
Datum
hierroll_verify(PG_FUNCTION_ARGS)
{
	MemoryContext job = job_context_create(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(job);

	InitMaterializedSRF(fcinfo, 0);
	verify(required_text(fcinfo, "hierarchy"), (ReturnSetInfo *) fcinfo->resultinfo);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(job);
	return (Datum) 0;
}
