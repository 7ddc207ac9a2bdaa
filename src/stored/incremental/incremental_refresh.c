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
 *   the log paused, or its trigger missing or not listed; or, where the snapshot is older than the
 *   fingerprint, whoever wrote in between. Each has its transaction ID by the time that is put
 *   right, so refreshes stay full until one has seen the end of all transactions up to then.
 *
 * A log that holds an entry in an unknown format makes the refresh full as well. That entry may
 * have told of such transactions, so we wait for their end just as after a pause.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "utils/snapmgr.h"

#include "pg/attempt.h"
#include "pg/compat.h"
#include "pg/quote.h"
#include "pg/snapshot.h"
#include "stored/incremental/incremental_refresh.h"
#include "stored/incremental/logging_trigger.h"
#include "stored/incremental/state_table.h"
#include "stored/incremental/trigger_ddl.h"

/* Following one changed row costs about as much as reading this many in a full refresh. */
#define ROWS_PER_CHANGE 25
#define MIN_CHANGE_LIMIT 2500
#define MAX_CHANGE_LIMIT 2000000

#define UNREADABLE_LOG "the change log was written by another version of hierroll, or is damaged"

static List *
unlisted_triggers(const StoredObject *object, const Fingerprint *fingerprint)
{
	List *listed = logging_triggers(object->id);

	return equal(listed, fingerprint->origins) ? NIL
											   : list_difference_oid(fingerprint->origins, listed);
}

const IncrementalPlan *
incremental_plan_make(const RefreshPlan *plan)
{
	IncrementalPlan *incremental = palloc0(sizeof(IncrementalPlan));
	List *needing_state = tables_needing_state(plan);
	List *state_tables = NIL;
	const char *damage = NULL;
	Fingerprint *fingerprint;
	ListCell *cell;

	Assert(plan->has_all_measures);
	foreach (cell, needing_state)
	{
		Oid state_table = state_table_find(lfirst(cell));

		if (OidIsValid(state_table))
			state_tables = lappend_oid(state_tables, state_table);
		else
			damage =
				psprintf("table \"%s\" is missing or was altered", state_table_name(lfirst(cell)));
	}
	incremental->watches = watches_list(plan, state_tables);
	watches_keep_logged_columns(incremental->watches);
	incremental->fingerprint = fingerprint = fingerprint_take(incremental->watches);
	if (fingerprint->full_reason == NULL)
	{
		incremental->damage = damage;
		if (damage == NULL && fingerprint->lost != NIL)
			incremental->damage = psprintf("a trigger on %s is missing or not always enabled",
										   quote_relation(fingerprint->lost_on));
		if (damage != NULL || fingerprint->lost_for_good)
			fingerprint->full_reason = psprintf("%s: call track_changes", incremental->damage);
	}
	if (fingerprint->full_reason == NULL)
	{
		incremental->states = measure_states_plan(plan);
		incremental->has_unlisted_triggers =
			unlisted_triggers(plan->stored->object, fingerprint) != NIL;
	}
	incremental->plan = refresh_plan_with(plan, private_series(incremental->states));
	return incremental;
}

static const char *
touch_reason(const Watch *watch)
{
	static const char *const formats[] = {
		[WATCH_FACTS] = "a change to %s could not be logged",
		[WATCH_SHAPE] = "a change to %s could not be logged",
		[WATCH_TRUNCATE] = "%s was truncated or rewritten",
		[WATCH_STORED] = "%s was written to by something other than a refresh",
		[WATCH_STATE_TABLE] = "%s was written to by something other than a refresh",
	};

	return psprintf(formats[watch->role], quote_relation(watch->relid));
}

/* Says why the sources may not be as the baseline left them, apart from the logged changes. */
static const char *
baseline_full_reason(const IncrementalPlan *incremental, const Backlog *backlog)
{
	const Fingerprint *fingerprint = incremental->fingerprint;
	const Baseline *baseline = backlog->baseline;
	const char *difference;

	if (fingerprint->full_reason != NULL)
		return fingerprint->full_reason;
	if (incremental->damage != NULL)
		return incremental->damage;
	if (backlog->unreadable)
		return UNREADABLE_LOG;
	if (baseline == NULL)
		return "first refresh since tracking began or the database was restored";
	if (baseline->hash_count == 0)
		return "changes could not be tracked after the last refresh";
	difference = fingerprint_difference(fingerprint, baseline->hashes, baseline->hash_count);
	if (difference == NULL && incremental->has_unlisted_triggers)
		return "changes could not be tracked after the last refresh";
	return difference;
}

/* Says why the backlog may not tell all that has changed. It gives the plainest reason. */
static const char *
backlog_full_reason(const IncrementalPlan *incremental, const Backlog *backlog)
{
	const char *reason = baseline_full_reason(incremental, backlog);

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
	if (!incremental->plan->last_findings->is_whole)
		return "the last refresh did not count unplaced facts";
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
incremental_judge(const IncrementalPlan *incremental, Backlog *backlog)
{
	const char *full_reason = backlog_full_reason(incremental, backlog);
	int64 facts;
	Deltas *deltas;

	if (full_reason != NULL)
		return no_deltas(full_reason);

	/* Only now do we know that the logged rows have the columns that the watches have today. */
	facts = changes_net(backlog->changes, incremental->watches);
	if (facts < 0)
		return no_deltas(UNREADABLE_LOG);
	if (facts > backlog->baseline->change_limit)
		return no_deltas(TOO_MANY_CHANGES);
	backlog->changes->limit = backlog->baseline->change_limit;
	deltas = deltas_create(incremental->plan, incremental->states, backlog->baseline->scales);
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

static uint64
next_transaction(void)
{
	return U64FromFullTransactionId(ReadNextFullTransactionId());
}

/* Has just the fingerprint's triggers log. A table that was renamed away may still have others. */
static void
list_triggers(const StoredObject *object, const Fingerprint *fingerprint)
{
	List *unlisted = unlisted_triggers(object, fingerprint);
	ListCell *cell;

	foreach (cell, unlisted)
		logging_trigger_add(object, lfirst_oid(cell));
	logging_triggers_remove(object, fingerprint->origins);
}

uint64
incremental_consume_log(const IncrementalPlan *incremental, const Backlog *backlog)
{
	const StoredObject *object = incremental->plan->stored->object;
	bool catalogs_changed = baseline_full_reason(incremental, backlog) != NULL;
	uint64 limit = backlog->baseline ? backlog->baseline->unlogged_before : 0;

	change_log_delete(object->id, GetActiveSnapshot(), NULL, NULL);
	if (catalogs_changed &&
		!IsolationIsSerializable()) /* it would conflict with other hierarchies */
		change_log_delete_strays();
	if (catalogs_changed && incremental->fingerprint->full_reason == NULL)
		list_triggers(object, incremental->fingerprint);

	/* The next transaction ID must be read after all that makes writers log again. */
	if (backlog->paused || backlog->unreadable || incremental->has_unlisted_triggers ||
		(catalogs_changed && IsolationUsesXactSnapshot()))
		limit = next_transaction();
	return snapshot_sees_all_before(GetActiveSnapshot(), limit) ? 0 : limit;
}

static void
take_hashes(Baseline *baseline, const Fingerprint *fingerprint)
{
	ListCell *cell;

	baseline->hash_count = list_length(fingerprint->items);
	baseline->hashes = palloc(baseline->hash_count * sizeof(uint64));
	foreach (cell, fingerprint->items)
		baseline->hashes[foreach_current_index(cell)] = ((FingerprintItem *) lfirst(cell))->hash;
}

Baseline
incremental_new_baseline(const IncrementalPlan *incremental, const FullTotals *totals)
{
	const Fingerprint *fingerprint = incremental->fingerprint;
	int64 rows = totals->hierarchy->forest->count + totals_fact_count(totals);
	Baseline baseline = {.change_limit =
							 Min(MIN_CHANGE_LIMIT + rows / ROWS_PER_CHANGE, MAX_CHANGE_LIMIT),
						 .scales = palloc(list_length(incremental->states) * sizeof(int32))};
	ListCell *cell;

	Assert(totals->plan == incremental->plan);
	if (fingerprint->full_reason != NULL)
		return baseline;
	take_hashes(&baseline, fingerprint);
	foreach (cell, incremental->states)
		baseline.scales[baseline.scale_count++] = measure_state_scale(lfirst(cell), totals);

	/* A partition attached just now has been read, and might be gone before anyone notices it. */
	CommandCounterIncrement();
	if (fingerprint_difference(fingerprint_take(incremental->watches), baseline.hashes,
							   baseline.hash_count) != NULL)
		baseline.hash_count = 0;
	return baseline;
}

typedef struct OwnChanges
{
	const IncrementalPlan *incremental;
	bool has_any;
	Oid on_shape; /* a trigger that has logged a change of the nodes or edges */
} OwnChanges;

static void
note_own_change(LogEntry entry, void *argument)
{
	OwnChanges *own = argument;
	const Shape *shape = own->incremental->plan->stored->shape;
	const Watch *watch = fingerprint_find_watch(own->incremental->fingerprint, entry.trigger);

	if (entry.data != NULL)
		pfree(entry.data);
	if (watch == NULL || !watch_is_on_source(watch))
		return;
	own->has_any = true;
	if (watch->relid == shape->nodes->relid ||
		(shape->edges && watch->relid == shape->edges->relid))
		own->on_shape = entry.trigger;
}

static bool
is_on_facts(Oid trigger, const void *fingerprint)
{
	const Watch *watch = fingerprint_find_watch(fingerprint, trigger);

	return watch != NULL && watch->role == WATCH_FACTS;
}

/* The nodes may or may not be read again, so a change of those makes the next refresh full. */
bool
incremental_forget_own_changes(const IncrementalPlan *incremental)
{
	int32 object_id = incremental->plan->stored->object->id;
	OwnChanges own = {incremental};

	change_log_read(object_id, GetActiveSnapshot(), note_own_change, &own);
	if (!own.has_any)
		return false;
	change_log_delete(object_id, GetActiveSnapshot(), is_on_facts, incremental->fingerprint);
	if (OidIsValid(own.on_shape))
		change_log_append(object_id, (LogEntry){ENTRY_TOUCHED, own.on_shape});
	snapshot_see_own_writes();
	return true;
}

static bool
is_on_stored_table(Oid trigger, const void *fingerprint)
{
	const Watch *watch = fingerprint_find_watch(fingerprint, trigger);

	return watch != NULL && !watch_is_on_source(watch);
}

static void
install_watches(void *watches)
{
	ListCell *cell;

	foreach (cell, (List *) watches)
		watch_install(lfirst(cell), false);
}

/*
 * Puts the lost triggers back unless that means waiting, and fits the baseline to the outcome. This
 * comes last, since the locks keep writers out until the commit. They were free to write until now.
 */
static void
restore_triggers(const IncrementalPlan *incremental, Baseline *baseline)
{
	const Fingerprint *restored;
	uint64 limit;

	if (attempt(install_watches, incremental->fingerprint->lost) != NULL)
	{
		baseline->hash_count = 0;
		return;
	}
	CommandCounterIncrement();
	restored = fingerprint_take(incremental->watches);
	if (baseline->hash_count > 0 && restored->full_reason == NULL && restored->lost == NIL)
		take_hashes(baseline, restored);
	else
		baseline->hash_count = 0;
	limit = next_transaction();
	if (!snapshot_sees_all_before(GetActiveSnapshot(), limit))
		baseline->unlogged_before = limit;
}

void
incremental_leave_baseline(const IncrementalPlan *incremental, const Baseline *baseline)
{
	const Fingerprint *fingerprint = incremental->fingerprint;
	int32 object_id = incremental->plan->stored->object->id;
	Baseline next = *baseline;

	/* The snapshot now sees this refresh's writes too, but still nothing more of anybody else's. */
	CommandCounterIncrement();
	UpdateActiveSnapshotCommandId();
	change_log_delete(object_id, GetActiveSnapshot(), is_on_stored_table, fingerprint);

	if (fingerprint->lost != NIL && fingerprint->full_reason == NULL)
		restore_triggers(incremental, &next);
	change_log_append(object_id, (LogEntry){ENTRY_BASELINE, .data = baseline_encode(&next)});
	if (next.hash_count == 0)
		change_log_append(object_id, (LogEntry){ENTRY_PAUSE});
}
