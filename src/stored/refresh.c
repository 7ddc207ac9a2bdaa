/*
 * hierroll.refresh. It takes four steps, each of which hands a value to the next:
 *
 *		plan	 finds and locks the sources and the tables (RefreshPlan)
 *		compute	 rolls up all facts (FullTotals), or just those that changed (Deltas)
 *		compare	 sets that against the stored rows (a Difference for each table)
 *		write	 applies the differences
 *
 * The last three share one snapshot, which is taken once the plan holds its locks.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "pg/call.h"
#include "pg/snapshot.h"
#include "registry/object.h"
#include "registry/run_log.h"
#include "stored/ddl/ddl.h"
#include "stored/format_update.h"
#include "stored/incremental/delta_compare.h"
#include "stored/incremental/incremental_refresh.h"
#include "stored/write_rows.h"

/* All locks are held by now, so the snapshot sees all that their earlier holders wrote. */
static void
push_snapshot(const RefreshPlan *plan)
{
	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	check_snapshot_covers(plan->sources);
}

static const FullTotals *
refresh_in_full(const RefreshPlan *plan, const char *reason, Run *run)
{
	const FullTotals *totals = totals_compute(plan);
	List *differences = totals_compare(totals);

	hierarchy_warn_if_broken(totals->hierarchy);
	run->rows_written = differences_write(differences);
	differences_end(differences);
	ddl_index_ancestors(plan->stored);

	run->reason = reason;
	run->nodes = totals->hierarchy->forest->count;
	run->facts = totals_fact_count(totals);
	return totals;
}

/* Frees the backlog's rows. Returns NULL, or else writes nothing and says why it cannot be done. */
static const char *
refresh_from_backlog(const IncrementalPlan *incremental, Backlog *backlog, Run *run)
{
	Deltas *deltas = incremental_compute(incremental, backlog);
	const char *full_reason = deltas->full_reason;
	List *differences = NIL;

	backlog_free_rows(backlog);
	if (full_reason == NULL)
		differences = deltas_compare(incremental->plan, deltas, &full_reason);
	deltas_end(deltas);
	if (full_reason != NULL)
		return full_reason;
	run->rows_written = differences_write(differences);
	differences_end(differences);

	run->incremental = true;
	run->nodes = deltas->nodes;
	run->facts = deltas->facts;
	return NULL;
}

static void
refresh_untracked(const RefreshPlan *plan, Run *run)
{
	push_snapshot(plan);
	refresh_in_full(plan, "changes are not tracked", run);
	PopActiveSnapshot();
}

static void
refresh_tracked(const RefreshPlan *plan, bool full_refresh, Run *run)
{
	const IncrementalPlan *incremental = incremental_plan_make(plan);
	const char *full_reason = "full_refresh was requested";
	Backlog *backlog;
	uint64 unlogged_before;
	Baseline next;

	push_snapshot(plan);
	backlog = backlog_read(plan->stored->object->id, incremental->fingerprint);
	unlogged_before = incremental_consume_log(incremental, backlog);
	if (full_refresh)
		backlog_free_rows(backlog);
	else
		full_reason = refresh_from_backlog(incremental, backlog, run);

	if (full_reason == NULL)
		next = *backlog->baseline;
	else
		next = incremental_new_baseline(incremental,
										refresh_in_full(incremental->plan, full_reason, run));
	next.unlogged_before = unlogged_before;
	incremental_leave_baseline(incremental, &next);
	PopActiveSnapshot();
}

static void
refresh(const StoredObject *object, const char *measure_type, bool full_refresh)
{
	Run run = run_begin();
	StoredHierarchy *stored = stored_hierarchy_load(object);
	StoredMeasure *only = measure_type ? stored_measure_find(stored, measure_type, false) : NULL;
	SavedRole saved = stored_hierarchy_enter(stored);
	const RefreshPlan *plan;

	hierarchy_update_format(stored);

	/* The log is consumed once, so all measures must take their share of it. */
	plan = refresh_plan_make(stored, stored->tracked ? NULL : only);
	if (stored->tracked)
		refresh_tracked(plan, full_refresh, &run);
	else
		refresh_untracked(plan, &run);
	owner_leave(saved);
	stored_mark_refreshed(stored, plan->measures);
	run_log_add(object, &run);
}

static Datum
refresh_job(FunctionCallInfo fcinfo)
{
	const char *name = required_text(fcinfo, "hierarchy");
	bool full_refresh = DatumGetBool(required_argument(fcinfo, "full_refresh"));
	bool wait = DatumGetBool(required_argument(fcinfo, "wait"));
	const StoredObject *object = object_open(name, KIND_HIERARCHY, wait);

	if (object != NULL)
		refresh(object, optional_text(fcinfo, "measure_type"), full_refresh);
	else
		ereport(NOTICE,
				errmsg("hierarchy \"%s\" is being refreshed or changed by another transaction, "
					   "skipping",
					   name));
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_refresh);
Datum
hierroll_refresh(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, refresh_job);
}
