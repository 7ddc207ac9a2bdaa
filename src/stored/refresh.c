/*
 * The refresh of one hierarchy. It takes four steps, each of which hands a value to the next:
 *
 *		plan	 finds and locks the sources and the tables (RefreshPlan)
 *		compute	 rolls up all facts (FullTotals), or just those that changed (Deltas)
 *		compare	 sets that against the stored rows (a Difference for each table)
 *		write	 applies the differences
 *
 * The last three share one snapshot, which is taken once the plan holds its locks, unless it is
 * shared with the hierarchies upstream. A full refresh takes them for the nodes first, and then for
 * the totals.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "pg/memory.h"
#include "pg/snapshot.h"
#include "registry/run_log.h"
#include "stored/ddl/ddl.h"
#include "stored/ddl/refreshed_list.h"
#include "stored/format_update.h"
#include "stored/full_refresh.h"
#include "stored/incremental/catch_up.h"
#include "stored/incremental/log_upkeep.h"
#include "stored/refresh.h"
#include "stored/type_swap.h"
#include "stored/upstream.h"

/* One attempt, under one snapshot. */
typedef struct Refresh
{
	const RefreshPlan *plan;
	const IncrementalPlan *incremental; /* NULL unless changes are tracked */
	const RefreshRequest *request;
	Run *run;

	Findings findings;
	const Hierarchy *hierarchy; /* NULL if the nodes were not read */
} Refresh;

static void
forget_own_changes(void *incremental)
{
	incremental_forget_own_changes(incremental);
}

static const FullTotals *
refresh_in_full(Refresh *refresh, const char *reason)
{
	FullRefresh full = {refresh->plan, refresh->request->full_refresh,
						.on_own_writes = refresh->incremental ? forget_own_changes : NULL,
						.argument = unconstify(IncrementalPlan *, refresh->incremental)};
	Run *run = refresh->run;

	full_refresh_run(&full);
	refresh->findings = full.findings;
	refresh->hierarchy = full.totals->hierarchy;
	findings_save_nodes(refresh->plan->stored, &full.findings);

	run->incremental = false;
	run->reason = reason;
	run->rows_written += full.rows_written;
	run->nodes = full.findings.nodes;
	run->facts = totals_fact_count(full.totals);
	return full.totals;
}

/* Frees the backlog's rows. Returns NULL and sets the baseline, or says why it cannot be done. */
static const char *
refresh_from_backlog(Refresh *refresh, Backlog *backlog, Baseline *next)
{
	const Findings *last = refresh->plan->last_findings;
	CatchUp done = catch_up(refresh->incremental, backlog);
	Run *run = refresh->run;

	run->rows_written += done.rows_written;
	if (done.full_reason != NULL)
		return done.full_reason;
	refresh->findings = done.findings;
	if (done.findings.nodes != last->nodes || done.findings.broken_nodes != last->broken_nodes ||
		done.reason != NULL)
		findings_save_nodes(refresh->plan->stored, &done.findings);
	*next = done.baseline;

	if (done.reason != NULL)
		run->reason = done.reason;
	run->incremental = run->reason == NULL;
	run->nodes = done.nodes;
	run->facts = done.facts;
	return NULL;
}

static void
refresh_untracked(void *refresh)
{
	refresh_in_full(refresh, "changes are not tracked");
}

static void
refresh_tracked(void *argument)
{
	Refresh *refresh = argument;
	const IncrementalPlan *incremental = refresh->incremental;
	Backlog *backlog = backlog_read(refresh->plan->stored->object->id, incremental->fingerprint);
	UnloggedWriters unlogged = incremental_consume_log(
		incremental, backlog, refresh->request->shared != NULL || IsolationUsesXactSnapshot());
	const char *full_reason = NULL;
	Baseline next;

	if (refresh->request->full_refresh)
		full_reason = "full_refresh was requested";
	else if (refresh->plan->reads_own_totals)
		full_reason = "a measure reads the hierarchy's own totals";

	if (full_reason != NULL)
		backlog_free_rows(backlog);
	else
		full_reason = refresh_from_backlog(refresh, backlog, &next);
	if (full_reason != NULL)
		next = incremental_new_baseline(incremental, refresh_in_full(refresh, full_reason));
	next.unlogged = unlogged;
	incremental_leave_baseline(incremental, &next, !refresh->run->incremental);
}

/* Returns false if the snapshot is too old for a source, as for one that gained a partition. */
static bool
attempt_refresh(Refresh *refresh)
{
	const StoredHierarchy *stored = refresh->plan->stored;
	bool holds;
	ListCell *cell;

	if (stored->tracked)
	{
		refresh->incremental = incremental_plan_make(refresh->plan);
		refresh->plan = refresh->incremental->plan;
	}
	holds = under_snapshot(refresh->request->shared, refresh->plan->sources,
						   stored->tracked ? refresh_tracked : refresh_untracked, refresh);
	foreach (cell, refresh->findings.measures)
		findings_save_measure(stored, lfirst(cell));
	return holds;
}

static void
report_findings(const Refresh *refresh)
{
	const StoredHierarchy *stored = refresh->plan->stored;
	const Findings *findings = &refresh->findings;
	int64 *counts = new_array(int64, list_length(findings->measures));
	ListCell *cell;

	if (refresh->hierarchy != NULL)
		hierarchy_warn_if_broken(refresh->hierarchy);
	else if (findings->broken_nodes > refresh->plan->last_findings->broken_nodes)
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("some nodes do not reach a root: " INT64_FORMAT, findings->broken_nodes),
				errhint("hierroll.problems lists the causes."));
	else if (findings->broken_nodes > 0)
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("some nodes are still broken: " INT64_FORMAT, findings->broken_nodes),
				errhint("hierroll.problems lists the causes."));
	unplaced_report(stored->shape, findings->measures, object_qualified_name(stored->object));

	foreach (cell, findings->measures)
		counts[foreach_current_index(cell)] = ((MeasureFinding *) lfirst(cell))->unplaced.facts;
	refresh->run->unplaced_facts = count_each_table_once(refresh->plan, counts);
	refresh->run->broken_nodes = findings->broken_nodes;
}

void
raise_refresh_not_serialized(const char *name)
{
	ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("could not serialize the refresh of hierarchy \"%s\"", name),
			errdetail(
				"A source was made anew meanwhile, or a table that had rows was attached to one."),
			errhint("Retry the transaction."));
}

bool
refresh_hierarchy(const StoredObject *object, RefreshRequest *request)
{
	const char *measure_type = request->measure_type;
	Run run = run_begin();
	Refresh refresh = {.request = request, .run = &run};
	StoredHierarchy *stored = stored_hierarchy_load(object);
	StoredMeasure *only = measure_type ? stored_measure_find(stored, measure_type, false) : NULL;
	SavedRole saved = stored_hierarchy_enter(stored);

	/* The log is consumed once, so all measures must take their share of it. */
	if (stored->tracked)
		only = NULL;
	hierarchy_follow_swaps(stored, only == NULL);
	hierarchy_update_format(stored);
	refresh.plan = refresh_plan_make(stored, only);
	request->upstream = refresh.plan->upstream;
	if (request->unless_upstream && request->upstream != NIL)
	{
		owner_leave(saved);
		return false;
	}
	for (int attempts = 1; !attempt_refresh(&refresh); attempts++)
	{
		if (request->shared != NULL)
		{
			owner_leave(saved);
			return false;
		}
		if (attempts == MAX_REFRESH_ATTEMPTS || IsolationUsesXactSnapshot())
			raise_refresh_not_serialized(object->name);
		refresh.plan = refresh_plan_make(stored, only);
	}
	report_findings(&refresh);
	refreshed_lists_add(stored, refresh.plan->measures, refresh.findings.measures);

	/* A link may have become an array. That makes a refresh full. */
	if (!run.incremental && stored->format == HIERARCHY_FORMAT)
		ddl_correct_reports(stored, refresh.plan->measures);
	owner_leave(saved);
	stored_mark_refreshed(
		stored, refresh.plan->measures,
		upstream_limit_time(refresh.plan->upstream, GetCurrentStatementStartTimestamp()));
	run_log_add(object, &run);
	return true;
}
