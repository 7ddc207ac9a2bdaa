/*
 * hierroll.refresh, which refreshes the hierarchies that one reads before that one itself.
 *
 * Hierarchies are locked upstream first. That is also the order of a transaction that refreshes or
 * defines them one by one, so it cannot deadlock with a scheduled refresh of the last. But only a
 * plan shows what is upstream, and most hierarchies have nothing there and should not pay for a
 * second plan. So we begin as if there were nothing, and otherwise roll back to give up the locks.
 *
 * All are locked before any is refreshed, so that one snapshot can serve them all. Their sources
 * are locked only in turn. If one has been reloaded by then, we go through them all again.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "pg/memory.h"
#include "pg/version.h"
#include "registry/object.h"
#include "stored/refresh.h"
#include "stored/upstream.h"

/* One of the hierarchies that a call refreshes. */
typedef struct RefreshStep
{
	const char *name;
	bool wait;
	const Upstream *upstream;	/* NULL for the one that the call names */
	const StoredObject *object; /* NULL if it is skipped */
	RefreshRequest request;
} RefreshStep;

static void
open_step(RefreshStep *step)
{
	step->object = object_open(step->name, KIND_HIERARCHY, step->wait);
	if (step->object == NULL)
		ereport(NOTICE,
				errmsg("hierarchy \"%s\" is being refreshed or changed by another transaction, "
					   "skipping",
					   step->name));
}

/* Returns false if it stopped short, for the sake of what is upstream. */
static bool
open_and_refresh(void *argument)
{
	RefreshStep *step = argument;

	open_step(step);
	return step->object == NULL || refresh_hierarchy(step->object, &step->request);
}

static bool
refresh_step(const RefreshStep *step, Snapshot shared)
{
	MemoryContext job = job_context_create(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(job);
	RefreshRequest request = step->request;
	ErrorContextCallback context;
	bool is_done;

	request.shared = shared;
	if (step->upstream != NULL)
		upstream_context_begin(&context, step->upstream);
	is_done = step->object == NULL || refresh_hierarchy(step->object, &request);
	if (step->upstream != NULL)
		upstream_context_end(&context);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(job);
	return is_done;
}

static bool
refresh_steps(const List *steps, bool shares_snapshot)
{
	Snapshot shared = shares_snapshot ? RegisterSnapshot(GetTransactionSnapshot()) : NULL;
	ListCell *cell;

	foreach (cell, steps)
		if (!refresh_step(lfirst(cell), shared))
			break;
	UnregisterSnapshot(shared);
	return cell == NULL;
}

static RefreshStep *
open_upstream(const Upstream *upstream, bool wait)
{
	RefreshStep *step = palloc(sizeof(RefreshStep));
	ErrorContextCallback context;

	*step = (RefreshStep){upstream->qualified_name, wait, upstream};
	upstream_context_begin(&context, upstream);
	if (upstream_is_ours(upstream))
		open_step(step);
	upstream_context_end(&context);
	return step;
}

/*
 * One that is skipped may be refreshed by others meanwhile. Its readers take its refreshed_at from
 * their plans, so their snapshots must not be older than those.
 */
static void
refresh_with_upstream(RefreshStep *last)
{
	bool shares_snapshot = !IsolationUsesXactSnapshot();
	List *steps = NIL;
	ListCell *cell;

	foreach (cell, upstream_in_order(last->object, last->request.upstream))
	{
		RefreshStep *step = open_upstream(lfirst(cell), last->wait);

		steps = lappend(steps, step);
		shares_snapshot &= step->object != NULL;
	}
	open_step(last);
	last->request.unless_upstream = false;
	steps = lappend(steps, last);
	for (int attempts = 1; !refresh_steps(steps, shares_snapshot); attempts++)
		if (attempts == MAX_REFRESH_ATTEMPTS)
			raise_refresh_not_serialized(last->name);
}

static Datum
refresh_job(FunctionCallInfo fcinfo)
{
	RefreshStep step = {.name = required_text(fcinfo, "hierarchy"),
						.request.measure_type = optional_text(fcinfo, "measure_type"),
						.request.full_refresh =
							DatumGetBool(required_argument(fcinfo, "full_refresh")),
						.wait = DatumGetBool(required_argument(fcinfo, "wait"))};

	/* An older database has no such argument. */
	require_current_version();
	step.request.unless_upstream = DatumGetBool(required_argument(fcinfo, "upstream"));
	if (!step.request.unless_upstream)
		open_and_refresh(&step);
	else if (!keep_or_undo(open_and_refresh, &step))
		refresh_with_upstream(&step);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_refresh);
Datum
hierroll_refresh(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, refresh_job);
}
