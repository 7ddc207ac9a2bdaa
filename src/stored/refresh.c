/* hierroll.refresh: lock, take one snapshot, find the difference, write it. */
#include "postgres.h"

#include "access/xact.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/call.h"
#include "pg/memory.h"
#include "pg/snapshot.h"
#include "registry/run_log.h"
#include "stored/incremental/tracker.h"
#include "stored/refresh_plan.h"

static void
compare_in_full(const RefreshPlan *plan, Run *run)
{
	const Hierarchy *hierarchy = refresh_plan_compare(plan);

	hierarchy_warn_if_broken(hierarchy);
	run->nodes = hierarchy->forest->count;

	/* Each measure counts the rows that pass its own filter; a table counts once. */
	run->facts = 0;
	for (int i = 0; i < list_length(plan->measures); i++)
	{
		const Series *series = list_nth(plan->series, i);
		uint64 counted = 0;

		for (int j = 0; j < i; j++)
		{
			const Series *earlier = list_nth(plan->series, j);

			if (earlier->measure->facts->relid == series->measure->facts->relid)
				counted = Max(counted, rollup_fact_count(earlier->rollup));
		}
		run->facts += Max(counted, rollup_fact_count(series->rollup)) - counted;
	}
}

/* The node table loses its rows last and gains them first, so users may refer to it by keys. */
static void
write_tables(const RefreshPlan *plan, int public_tables, Run *run)
{
	int count = list_length(plan->tables);

	for (RowChange change = 0; change < ROW_CHANGES; change++)
		for (int i = 0; i < count; i++)
		{
			int table = change == ROW_EXTRA ? count - 1 - i : i;
			uint64 written = difference_write(list_nth(plan->tables, table), change);

			if (table < public_tables)
				run->rows_written += written;
		}
	if (!run->incremental)
		node_table_index(plan->stored);
}

static void
run_refresh(RefreshPlan *plan, bool full_refresh, Run *run)
{
	int public_tables = list_length(plan->tables);
	Tracker *tracker = plan->stored->tracked ? tracker_begin(plan) : NULL;

	/* All locks are held by now, so this sees all that their earlier holders wrote. */
	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	check_snapshot_covers(plan->sources);

	run->reason =
		tracker ? tracker_follow_changes(tracker, full_refresh, run) : "changes are not tracked";
	run->incremental = run->reason == NULL;
	if (!run->incremental)
		compare_in_full(plan, run);
	write_tables(plan, public_tables, run);
	if (tracker != NULL)
		tracker_end(tracker, run);
	PopActiveSnapshot();
}

static void
refresh(const StoredObject *object, const char *measure_type, bool full_refresh)
{
	Run run = run_begin();
	StoredHierarchy *stored = stored_hierarchy_load(object);
	StoredMeasure *only = measure_type ? stored_measure_find(stored, measure_type, false) : NULL;
	SavedRole saved = stored_hierarchy_enter(stored);

	/* The log is consumed once, so all measures must take their share of it. */
	RefreshPlan *plan = refresh_plan_open(stored, stored->tracked ? NULL : only);

	run_refresh(plan, full_refresh, &run);
	refresh_plan_close(plan);
	owner_leave(saved);
	stored_mark_refreshed(stored, plan->measures);
	run_log_add(object, &run);
}

SQL_FUNCTION(hierroll_refresh);
Datum
hierroll_refresh(PG_FUNCTION_ARGS)
{
	const char *name = required_text(fcinfo, "hierarchy");
	bool full_refresh = DatumGetBool(required_argument(fcinfo, "full_refresh"));
	bool wait = DatumGetBool(required_argument(fcinfo, "wait"));
	MemoryContext job = job_context_create(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(job);
	const StoredObject *object = object_open(name, KIND_HIERARCHY, wait);

	if (object != NULL)
		refresh(object, optional_text(fcinfo, "measure_type"), full_refresh);
	else
		ereport(NOTICE,
				errmsg("hierarchy \"%s\" is being refreshed or changed by another transaction, "
					   "skipping",
					   name));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(job);
	PG_RETURN_VOID();
}
