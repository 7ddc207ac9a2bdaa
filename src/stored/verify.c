/* hierroll.verify: the difference that a full refresh would write, as rows. */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/call.h"
#include "pg/memory.h"
#include "pg/snapshot.h"
#include "registry/object.h"
#include "stored/difference.h"
#include "stored/totals.h"
#include "stored/upstream.h"

static const char *const change_names[ROW_CHANGES] = {"extra", "stale", "missing"};

static void
return_changed_rows(const Difference *difference, bool has_measures, RowChange change,
					FunctionCallInfo fcinfo)
{
	QueryInputs inputs = {0};
	const char *fresh = "pg_catalog.to_jsonb(fresh.*) OPERATOR(pg_catalog.-) 'hierroll_ctid'";

	rowstore_offer(difference->rows[change], &inputs);
	return_query(fcinfo,
				 psprintf("SELECT %u::pg_catalog.regclass, '%s'::pg_catalog.text, "
						  "fresh.node_id::pg_catalog.text, %s::pg_catalog.text, "
						  "pg_catalog.to_jsonb(stored.*) OPERATOR(pg_catalog.-) 'ctid', "
						  "(%s)::pg_catalog.jsonb FROM fresh LEFT JOIN (%s) stored "
						  "ON stored.ctid OPERATOR(pg_catalog.=) fresh.hierroll_ctid",
						  difference->table->relid, change_names[change],
						  has_measures ? "fresh.measure_type" : "NULL",
						  change == ROW_EXTRA ? "NULL" : fresh,
						  stored_rows_select(difference->table)),
				 &inputs, "returning rows");
}

static const RefreshPlan *
plan_hierarchy(const char *name)
{
	StoredHierarchy *stored = stored_hierarchy_load(object_find(name, KIND_HIERARCHY));
	SavedRole saved = stored_hierarchy_enter(stored);
	const RefreshPlan *plan = refresh_plan_make(stored, NULL);

	owner_leave(saved);
	return plan;
}

static void
verify_hierarchy(const RefreshPlan *plan, FunctionCallInfo fcinfo)
{
	SavedRole saved = stored_hierarchy_enter(plan->stored);
	const Hierarchy *hierarchy;
	List *differences;
	ListCell *cell;

	check_snapshot_covers(plan->sources);
	hierarchy = totals_read_hierarchy(plan);
	differences = differences_create(plan);
	totals_compare_nodes(plan, hierarchy, differences);

	/* This frees the labels before the facts are read. */
	difference_keep_postponed(difference_of(differences, plan->node_table));
	totals_compare_measures(totals_compute(plan, hierarchy), differences);
	foreach (cell, differences)
	{
		Difference *difference = lfirst(cell);

		difference_keep_postponed(difference);
		for (RowChange change = 0; change < ROW_CHANGES; change++)
			if (difference_has(difference, change))
				return_changed_rows(difference, difference->table != plan->node_table, change,
									fcinfo);
	}
	differences_end(differences);
	owner_leave(saved);
}

static void
verify_upstream(const Upstream *upstream, FunctionCallInfo fcinfo)
{
	MemoryContext job = job_context_create(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(job);
	ErrorContextCallback context;

	upstream_context_begin(&context, upstream);
	verify_hierarchy(plan_hierarchy(upstream->qualified_name), fcinfo);
	upstream_context_end(&context);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(job);
}

static Datum
verify_job(FunctionCallInfo fcinfo)
{
	const RefreshPlan *plan = plan_hierarchy(required_text(fcinfo, "hierarchy"));
	ListCell *cell;

	foreach (cell, upstream_in_order(plan->stored->object, plan->upstream))
	{
		const Upstream *upstream = lfirst(cell);

		if (upstream_is_ours(upstream))
			verify_upstream(upstream, fcinfo);
		else
			ereport(NOTICE,
					errmsg("taking the tables of hierarchy \"%s\" as they are", upstream->name),
					errdetail("To verify it takes its owner's rights."));
	}
	verify_hierarchy(plan, fcinfo);
	return (Datum) 0;
}

SQL_FUNCTION(hierroll_verify);
Datum
hierroll_verify(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, verify_job);
}
