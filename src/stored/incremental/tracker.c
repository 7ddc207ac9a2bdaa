/*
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
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/compat.h"
#include "pg/quote.h"
#include "stored/incremental/delta.h"
#include "stored/incremental/fingerprint.h"
#include "stored/incremental/measure_state.h"
#include "stored/incremental/tracker.h"

/* Following one changed row costs about as much as reading this many in a full refresh. */
#define ROWS_PER_CHANGE 25
#define MIN_CHANGE_LIMIT 2500
#define MAX_CHANGE_LIMIT 2000000

#define TOO_MANY_CHANGES "so many rows changed that a scan is cheaper"

struct Tracker
{
	const RefreshPlan *plan;
	int32 object_id;
	List *watches;
	Fingerprint *fingerprint;
	List *states;	   /* none if the fingerprint has a doubt */
	Baseline baseline; /* the next one, without its words */
};

/* What the log held. */
typedef struct Backlog
{
	const Tracker *tracker;
	const Baseline *baseline;
	bool redefined;
	bool paused;
	bool too_large;
	const Watch *touched;
	Changes changes;
} Backlog;

static int
compare_triggers(const ListCell *a, const ListCell *b)
{
	return oid_cmp(&((WatchTrigger *) lfirst(a))->trigger, &((WatchTrigger *) lfirst(b))->trigger);
}

Tracker *
tracker_begin(RefreshPlan *plan)
{
	Tracker *tracker = palloc0(sizeof(Tracker));
	List *needing_state = tables_needing_state(plan);
	List *state_tables = NIL;
	const char *full_reason = NULL;
	ListCell *cell;

	foreach (cell, needing_state)
	{
		Oid state_table = state_table_find(lfirst(cell));

		if (OidIsValid(state_table))
			state_tables = lappend_oid(state_tables, state_table);
		else
			full_reason = psprintf("table \"%s\" is missing or was altered: call track_changes",
								   state_table_name(lfirst(cell)));
	}
	tracker->plan = plan;
	tracker->object_id = plan->stored->object->id;
	tracker->watches = watches_list(plan, state_tables);
	tracker->fingerprint = fingerprint_take(tracker->watches);
	list_sort(tracker->fingerprint->triggers, compare_triggers);
	if (full_reason != NULL)
		tracker->fingerprint->full_reason = full_reason;
	if (tracker->fingerprint->full_reason == NULL)
		tracker->states = measure_states_open(plan);
	return tracker;
}

/*
 * NULL for a trigger that is not ours. If it was, on a partition that is gone, then either the
 * fingerprint has changed or the partition came and went, and its rows with it.
 */
static const Watch *
find_watch(const Tracker *tracker, Oid trigger)
{
	const List *triggers = tracker->fingerprint->triggers;
	ListCell key = {.ptr_value = &(WatchTrigger){trigger}};
	const ListCell *found =
		triggers ? bsearch(&key, triggers->elements, triggers->length, sizeof(ListCell),
						   (int (*)(const void *, const void *)) compare_triggers)
				 : NULL;

	return found ? ((WatchTrigger *) lfirst(found))->watch : NULL;
}

static bool
take_entry(LogEntry entry, void *argument)
{
	Backlog *backlog = argument;
	const Watch *watch = find_watch(backlog->tracker, entry.trigger);

	if (entry.kind == ENTRY_BASELINE)
		backlog->baseline = (Baseline *) entry.data;
	else if (entry.kind == ENTRY_REDEFINED)
		backlog->redefined = true;
	else if (entry.kind == ENTRY_PAUSE)
		backlog->paused = true;
	else if (entry.kind == ENTRY_TOUCHED && backlog->touched == NULL)
		backlog->touched = watch;
	else if (entry.data != NULL)
	{
		if (watch != NULL && !backlog->too_large)
			backlog->too_large = !changes_add(&backlog->changes, watch, entry);
		if (watch == NULL || backlog->too_large)
			pfree(entry.data);
	}
	return true;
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

/* Why the sources may not be as the baseline left them, the log aside. */
static const char *
baseline_full_reason(const Backlog *backlog)
{
	const Fingerprint *fingerprint = backlog->tracker->fingerprint;

	if (fingerprint->full_reason != NULL)
		return fingerprint->full_reason;
	if (backlog->baseline == NULL)
		return "first refresh since tracking began or the database was restored";
	if (backlog->baseline->items == 0)
		return "changes could not be tracked after the last refresh";
	return fingerprint_difference(fingerprint, backlog->baseline->words, backlog->baseline->items);
}

static const char *
log_full_reason(const Backlog *backlog)
{
	if (backlog->touched != NULL)
		return touch_reason(backlog->touched);
	if (backlog->paused || backlog->too_large)
		return TOO_MANY_CHANGES;
	if (backlog->baseline->unlogged_before != 0)
		return "a transaction that may not have logged its changes was open at the last refresh";
	return NULL;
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
find_unlogged_before(const Backlog *backlog, bool catalogs_changed)
{
	uint64 limit = backlog->baseline ? backlog->baseline->unlogged_before : 0;

	if (backlog->paused || (catalogs_changed && IsolationUsesXactSnapshot()))
		limit = U64FromFullTransactionId(ReadNextFullTransactionId());
	return snapshot_sees_all_before(GetActiveSnapshot(), limit) ? 0 : limit;
}

static const char *
follow_backlog(Tracker *tracker, Backlog *backlog, Run *run)
{
	const Baseline *baseline = backlog->baseline;
	const char *reason;
	ListCell *cell;

	tracker->baseline.change_limit = baseline->change_limit;
	foreach (cell, tracker->states)
		((MeasureState *) lfirst(cell))->scale =
			baseline->words[baseline->items + foreach_current_index(cell)];

	run->facts = changes_settle(&backlog->changes);
	reason = run->facts > baseline->change_limit
				 ? TOO_MANY_CHANGES
				 : deltas_compare(tracker->plan, tracker->states, &backlog->changes, &run->nodes);
	changes_end(&backlog->changes);
	if (reason != NULL)
		foreach (cell, tracker->plan->tables)
			difference_clear(lfirst(cell));
	return reason;
}

const char *
tracker_follow_changes(Tracker *tracker, bool full_refresh, Run *run)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll changes", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Backlog backlog = {.tracker = tracker};
	const char *reason;

	change_log_consume(tracker->object_id, GetActiveSnapshot(), take_entry, &backlog);
	reason = baseline_full_reason(&backlog);
	tracker->baseline.unlogged_before = find_unlogged_before(&backlog, reason != NULL);

	if (full_refresh)
		reason = "full_refresh was requested";
	else if (backlog.redefined && tracker->fingerprint->full_reason == NULL)
		reason = "the definition changed";
	if (reason == NULL)
		reason = log_full_reason(&backlog);
	if (reason == NULL)
		reason = follow_backlog(tracker, &backlog, run);

	MemoryContextSwitchTo(caller);
	reason = reason ? pstrdup(reason) : NULL;
	MemoryContextDelete(context);
	return reason;
}

static bool
is_own_write(LogEntry entry, void *tracker)
{
	const Watch *watch = find_watch(tracker, entry.trigger);

	return watch != NULL && !watch_is_on_source(watch);
}

static void
learn_from_full_refresh(Tracker *tracker, const Run *run)
{
	ListCell *cell;

	tracker->baseline.change_limit =
		Min(MIN_CHANGE_LIMIT + (run->nodes + run->facts) / ROWS_PER_CHANGE, MAX_CHANGE_LIMIT);
	foreach (cell, tracker->states)
	{
		MeasureState *state = lfirst(cell);

		if (state->parts[PART_SUM] != NULL)
			state->scale = rollup_scale(state->parts[PART_SUM]->rollup);
	}
}

static Baseline *
make_baseline(const Tracker *tracker)
{
	const List *items = tracker->fingerprint->full_reason ? NIL : tracker->fingerprint->items;
	Size size = offsetof(Baseline, words) +
				(list_length(items) + list_length(tracker->states)) * sizeof(uint64);
	Baseline *baseline = palloc(size);
	uint64 *word = baseline->words;
	ListCell *cell;

	*baseline = tracker->baseline;
	SET_VARSIZE(baseline, size);
	baseline->items = list_length(items);
	foreach (cell, items)
		*word++ = ((FingerprintItem *) lfirst(cell))->hash;
	foreach (cell, tracker->states)
		*word++ = ((MeasureState *) lfirst(cell))->scale;
	return baseline;
}

void
tracker_end(Tracker *tracker, const Run *run)
{
	Baseline *baseline;

	CommandCounterIncrement();
	UpdateActiveSnapshotCommandId();
	change_log_consume(tracker->object_id, GetActiveSnapshot(), is_own_write, tracker);

	if (!run->incremental)
		learn_from_full_refresh(tracker, run);
	baseline = make_baseline(tracker);

	/* A partition attached just now has been read, and might be gone before anyone notices it. */
	if (!run->incremental && baseline->items > 0 &&
		fingerprint_difference(fingerprint_take(tracker->watches), baseline->words,
							   baseline->items))
		baseline->items = 0;

	change_log_append(tracker->object_id, (LogEntry){ENTRY_BASELINE, .data = (bytea *) baseline});
	if (baseline->items == 0)
		change_log_append(tracker->object_id, (LogEntry){ENTRY_PAUSE});
}
