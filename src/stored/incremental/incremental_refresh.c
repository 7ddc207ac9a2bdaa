/*
 * Decides whether a tracked refresh can be incremental, and leaves what the next one needs.
 *
 * An incremental refresh is right if the stored tables equalled the sources under the last
 * refresh's snapshot, and the log holds every change since. Triggers write the log in the writers'
 * own transactions, so a snapshot sees a change exactly when it sees its entry. Two things can
 * break that, and each makes the refresh full:
 *
 * - A change that fires no trigger. The fingerprint shows those. It is taken before the snapshot,
 *   so whatever it does not yet show is seen as new by the next refresh.
 *
 * - A transaction that did not log and that the snapshot does not see. That is a writer which found
 *   the log paused; or, where the snapshot is older than the fingerprint, whoever wrote in between.
 *   Each has its transaction ID by the time the pause is deleted, so refreshes stay full until one
 *   has seen the end of all transactions up to then.
 *
 * A log that holds an entry in an unknown format makes the refresh full as well. That entry may
 * have told of such transactions, so we wait for their end just as after a pause.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "utils/snapmgr.h"

#include "pg/compat.h"
#include "pg/quote.h"
#include "stored/incremental/incremental_refresh.h"
#include "stored/incremental/state_table.h"

/* Following one changed row costs about as much as reading this many in a full refresh. */
#define ROWS_PER_CHANGE 25
#define MIN_CHANGE_LIMIT 2500
#define MAX_CHANGE_LIMIT 2000000

#define TOO_MANY_CHANGES "so many rows changed that a scan is cheaper"
#define UNREADABLE_LOG "the change log was written by another version of hierroll, or is damaged"

const IncrementalPlan *
incremental_plan_make(const RefreshPlan *plan)
{
	IncrementalPlan *incremental = palloc0(sizeof(IncrementalPlan));
	List *needing_state = tables_needing_state(plan);
	List *state_tables = NIL;
	const char *full_reason = NULL;
	Fingerprint *fingerprint;
	ListCell *cell;

	Assert(plan->has_all_measures);
	foreach (cell, needing_state)
	{
		Oid state_table = state_table_find(lfirst(cell));

		if (OidIsValid(state_table))
			state_tables = lappend_oid(state_tables, state_table);
		else
			full_reason = psprintf("table \"%s\" is missing or was altered: call track_changes",
								   state_table_name(lfirst(cell)));
	}
	incremental->watches = watches_list(plan, state_tables);
	incremental->fingerprint = fingerprint = fingerprint_take(incremental->watches);
	if (full_reason != NULL)
		fingerprint->full_reason = full_reason;
	if (fingerprint->full_reason == NULL)
		incremental->states = measure_states_plan(plan);
	incremental->plan = refresh_plan_with(plan, private_series(incremental->states));
	return incremental;
}

static const char *
touch_reason(const Watch *watch)
{
	static const char *const formats[] = {
		[WATCH_FACTS] = "a change to %s could not be logged",
		[WATCH_SHAPE] = "nodes or edges changed in %s",
		[WATCH_TRUNCATE] = "%s was truncated or rewritten",
		[WATCH_STORED] = "%s was written to by something other than a refresh",
		[WATCH_STATE_TABLE] = "%s was written to by something other than a refresh",
	};

	return psprintf(formats[watch->role], quote_relation(watch->relid));
}

/* Says why the sources may not be as the baseline left them, apart from the logged changes. */
static const char *
baseline_full_reason(const Fingerprint *fingerprint, const Backlog *backlog)
{
	const Baseline *baseline = backlog->baseline;

	if (fingerprint->full_reason != NULL)
		return fingerprint->full_reason;
	if (backlog->unreadable)
		return UNREADABLE_LOG;
	if (baseline == NULL)
		return "first refresh since tracking began or the database was restored";
	if (baseline->hash_count == 0)
		return "changes could not be tracked after the last refresh";
	return fingerprint_difference(fingerprint, baseline->hashes, baseline->hash_count);
}

/* Says why the backlog may not tell all that has changed. It gives the plainest reason. */
static const char *
backlog_full_reason(const IncrementalPlan *incremental, const Backlog *backlog)
{
	const char *reason = baseline_full_reason(incremental->fingerprint, backlog);

	if (backlog->redefined && incremental->fingerprint->full_reason == NULL)
		return "the definition changed";
	if (reason != NULL)
		return reason;
	if (backlog->baseline->scale_count != list_length(incremental->states))
		return "the definition changed";
	if (backlog->touched != NULL)
		return touch_reason(backlog->touched);
	if (backlog->paused || backlog->too_large)
		return TOO_MANY_CHANGES;
	if (backlog->baseline->unlogged_before != 0)
		return "a transaction that may not have logged its changes was open at the last refresh";
	return NULL;
}

static Deltas *
no_deltas(const char *full_reason)
{
	Deltas *deltas = palloc0(sizeof(Deltas));

	deltas->full_reason = full_reason;
	return deltas;
}

Deltas *
incremental_compute(const IncrementalPlan *incremental, Backlog *backlog)
{
	const char *full_reason = backlog_full_reason(incremental, backlog);
	int64 facts;
	Deltas *deltas;

	if (full_reason != NULL)
		return no_deltas(full_reason);

	/* Only now do we know that the logged rows have the columns that the watches have today. */
	facts = changes_net(backlog->changes);
	if (facts < 0)
		return no_deltas(UNREADABLE_LOG);
	if (facts > backlog->baseline->change_limit)
		return no_deltas(TOO_MANY_CHANGES);
	deltas = deltas_compute(incremental->plan, incremental->states, backlog->baseline->scales,
							backlog->changes);
	deltas->facts = facts;
	return deltas;
}

/* Whether the snapshot shows the outcome of every other transaction before that one. */
static bool
snapshot_sees_all_before(Snapshot snapshot, uint64 limit)
{
	FullTransactionId next = ReadNextFullTransactionId();
	uint32 age = XidFromFullTransactionId(next) - snapshot->xmin;

	for (uint64 xid = U64FromFullTransactionId(next) - age; xid < limit; xid++)
		if (TransactionIdIsNormal((TransactionId) xid) &&
			!TransactionIdIsCurrentTransactionId((TransactionId) xid) &&
			XidInMVCCSnapshot((TransactionId) xid, snapshot))
			return false;
	return true;
}

uint64
incremental_consume_log(const IncrementalPlan *incremental, const Backlog *backlog)
{
	bool catalogs_changed = baseline_full_reason(incremental->fingerprint, backlog) != NULL;
	uint64 limit = backlog->baseline ? backlog->baseline->unlogged_before : 0;

	/* The next transaction ID must be read after any pause has been deleted. */
	change_log_delete(incremental->plan->stored->object->id, GetActiveSnapshot(), NULL, NULL);
	if (backlog->paused || backlog->unreadable || (catalogs_changed && IsolationUsesXactSnapshot()))
		limit = U64FromFullTransactionId(ReadNextFullTransactionId());
	return snapshot_sees_all_before(GetActiveSnapshot(), limit) ? 0 : limit;
}

Baseline
incremental_new_baseline(const IncrementalPlan *incremental, const FullTotals *totals)
{
	const Fingerprint *fingerprint = incremental->fingerprint;
	int64 rows = totals->hierarchy->forest->count + totals_fact_count(totals);
	Baseline baseline = {.change_limit =
							 Min(MIN_CHANGE_LIMIT + rows / ROWS_PER_CHANGE, MAX_CHANGE_LIMIT),
						 .hashes = palloc(list_length(fingerprint->items) * sizeof(uint64)),
						 .scales = palloc(list_length(incremental->states) * sizeof(int32))};
	ListCell *cell;

	Assert(totals->plan == incremental->plan);
	if (fingerprint->full_reason != NULL)
		return baseline;
	foreach (cell, fingerprint->items)
		baseline.hashes[baseline.hash_count++] = ((FingerprintItem *) lfirst(cell))->hash;
	foreach (cell, incremental->states)
	{
		const Series *sum = ((MeasureState *) lfirst(cell))->parts[PART_SUM];

		baseline.scales[baseline.scale_count++] =
			sum ? rollup_scale(totals_rollup(totals, sum)) : 0;
	}

	/* A partition attached just now has been read, and might be gone before anyone notices it. */
	CommandCounterIncrement();
	if (fingerprint_difference(fingerprint_take(incremental->watches), baseline.hashes,
							   baseline.hash_count) != NULL)
		baseline.hash_count = 0;
	return baseline;
}

static bool
is_on_stored_table(Oid trigger, const void *fingerprint)
{
	const Watch *watch = fingerprint_find_watch(fingerprint, trigger);

	return watch != NULL && !watch_is_on_source(watch);
}

void
incremental_leave_baseline(const IncrementalPlan *incremental, const Baseline *baseline)
{
	int32 object_id = incremental->plan->stored->object->id;

	/* The snapshot now sees this refresh's writes too, but still nothing more of anybody else's. */
	CommandCounterIncrement();
	UpdateActiveSnapshotCommandId();
	change_log_delete(object_id, GetActiveSnapshot(), is_on_stored_table, incremental->fingerprint);

	change_log_append(object_id, (LogEntry){ENTRY_BASELINE, .data = baseline_encode(baseline)});
	if (baseline->hash_count == 0)
		change_log_append(object_id, (LogEntry){ENTRY_PAUSE});
}
