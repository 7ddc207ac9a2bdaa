/* hierroll.verify: the difference that a full refresh would write, as rows. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/memutils.h"

#include "pg/call.h"
#include "pg/memory.h"
#include "pg/snapshot.h"
#include "stored/refresh_plan.h"

static const char *const flaw_names[FLAWS] = {"extra", "stale", "missing"};

static void
return_row(TupleTableSlot *row, void *argument)
{
	const ReturnSetInfo *result = argument;

	tuplestore_putvalues(result->setResult, result->setDesc, row->tts_values, row->tts_isnull);
}

static void
return_flawed_rows(const Difference *table, bool has_measures, Flaw flaw, ReturnSetInfo *result)
{
	QueryInputs inputs = difference_rows(table, flaw);
	const char *fresh = "pg_catalog.to_jsonb(fresh.*) OPERATOR(pg_catalog.-) 'hierroll_ctid'";

	query_read(psprintf("SELECT %u::pg_catalog.regclass, '%s'::pg_catalog.text, "
						"fresh.node_id::pg_catalog.text, %s::pg_catalog.text, "
						"pg_catalog.to_jsonb(stored.*) OPERATOR(pg_catalog.-) 'ctid', "
						"(%s)::pg_catalog.jsonb FROM fresh LEFT JOIN (%s) stored "
						"ON stored.ctid OPERATOR(pg_catalog.=) fresh.hierroll_ctid",
						table->relid, flaw_names[flaw],
						has_measures ? "fresh.measure_type" : "NULL",
						flaw == ROW_EXTRA ? "NULL" : fresh, difference_select(table)),
			   &inputs, "returning rows", return_row, result);
}

static void
verify(const char *name, ReturnSetInfo *result)
{
	StoredHierarchy *stored = stored_hierarchy_load(object_find(name, KIND_HIERARCHY));
	SavedRole saved = stored_hierarchy_enter(stored);
	const Contents *contents = contents_open(stored, NULL);
	ListCell *cell;

	check_snapshot_covers(contents->sources);
	contents_compare(contents);
	foreach (cell, contents->tables)
	{
		const Difference *table = lfirst(cell);

		for (Flaw flaw = 0; flaw < FLAWS; flaw++)
			if (tuplestore_tuple_count(table->rows[flaw]) > 0)
				return_flawed_rows(table, table != contents->node_table, flaw, result);
	}
	contents_close(contents);
	owner_leave(saved);
}

SQL_FUNCTION(hierroll_verify);
Datum
hierroll_verify(PG_FUNCTION_ARGS)
{
	MemoryContext job = job_context_create(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(job);

	InitMaterializedSRF(fcinfo, 0);
	verify(required_text(fcinfo, 0, "hierarchy"), (ReturnSetInfo *) fcinfo->resultinfo);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(job);
	return (Datum) 0;
}
