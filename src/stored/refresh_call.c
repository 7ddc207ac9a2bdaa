/*
 * hierroll.refresh, which refreshes the hierarchies that one reads before that one itself.
 *
 * Hierarchies are locked upstream first. That is also the order of a transaction that refreshes or
 * defines them one by one, so it cannot deadlock with a scheduled refresh of the last. But only a
 * plan shows what is upstream, and most hierarchies have nothing there and should not pay for a
 * second plan. So we begin as if there were nothing, and otherwise roll back to give up the locks.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "pg/memory.h"
#include "pg/version.h"
#include "registry/object.h"
#include "stored/refresh.h"
#include "stored/upstream.h"

typedef struct RefreshRequest
{
	const char *name;
	const char *measure_type;
	bool full_refresh;
	bool wait;
	bool unless_upstream;

	/* The results. */
	const StoredObject *object;
	List *upstream;
} RefreshRequest;

/* Returns false if it stopped short, for the sake of what is upstream. */
static bool
open_and_refresh(void *argument)
{
	RefreshRequest *request = argument;

	request->object = object_open(request->name, KIND_HIERARCHY, request->wait);
	if (request->object != NULL)
		request->upstream = refresh_hierarchy(request->object, request->measure_type,
											  request->full_refresh, request->unless_upstream);
	else
		ereport(NOTICE,
				errmsg("hierarchy \"%s\" is being refreshed or changed by another transaction, "
					   "skipping",
					   request->name));
	return request->upstream == NIL;
}

static void
refresh_upstream(const Upstream *upstream, bool wait)
{
	MemoryContext job = job_context_create(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(job);
	ErrorContextCallback context;

	upstream_context_begin(&context, upstream);
	open_and_refresh(&(RefreshRequest){upstream->qualified_name, .wait = wait});
	upstream_context_end(&context);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(job);
}

static Datum
refresh_job(FunctionCallInfo fcinfo)
{
	RefreshRequest request = {.name = required_text(fcinfo, "hierarchy"),
							  .measure_type = optional_text(fcinfo, "measure_type"),
							  .full_refresh =
								  DatumGetBool(required_argument(fcinfo, "full_refresh")),
							  .wait = DatumGetBool(required_argument(fcinfo, "wait"))};
	ListCell *cell;

	/* An older database has no such argument. */
	require_current_version();
	request.unless_upstream = DatumGetBool(required_argument(fcinfo, "upstream"));
	if (request.unless_upstream)
	{
		if (keep_or_undo(open_and_refresh, &request))
			PG_RETURN_VOID();
		foreach (cell, upstream_in_order(request.object, request.upstream))
			if (upstream_is_ours(lfirst(cell)))
				refresh_upstream(lfirst(cell), request.wait);
		request.unless_upstream = false;
	}
	open_and_refresh(&request);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_refresh);
Datum
hierroll_refresh(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, refresh_job);
}
