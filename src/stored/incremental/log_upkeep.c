/*
 * Sees to it that the log and the baseline which a refresh leaves tell the next one all that it
 * must know: see the argument in incremental_refresh.c.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "utils/snapmgr.h"

#include "pg/attempt.h"
#include "pg/compat.h"
#include "pg/memory.h"
#include "pg/snapshot.h"
#include "stored/incremental/log_upkeep.h"
#include "stored/incremental/verdict.h"
#include "stored/incremental/watch/logging_trigger.h"
#include "stored/incremental/watch/trigger_ddl.h"

/* Whether the snapshot shows all that other transactions before that one have or may yet commit. */
static bool
snapshot_sees_all_before(Snapshot snapshot, uint64 limit)
{
	FullTransactionId next = ReadNextFullTransactionId();
	uint32 age = XidFromFullTransactionId(next) - snapshot->xmin;

	for (uint64 xid = U64FromFullTransactionId(next) - age; xid < limit; xid++)
		if (TransactionIdIsNormal((TransactionId) xid) &&
			!TransactionIdIsCurrentTransactionId((TransactionId) xid) &&
			XidInMVCCSnapshot((TransactionId) xid, snapshot) &&
			!TransactionIdDidAbort((TransactionId) xid))
			return false;
	return true;
}

/*
 * Adds all transactions up to now, as writers of the watch's table or, without one, of any. Call it
 * after all that makes them log again.
 */
static void
add_unlogged_writers(UnloggedWriters *writers, const Watch *watch)
{
	Oid table = watch != NULL && watch_is_on_source(watch) ? watch->relid : InvalidOid;

	writers->table = writers->before == 0 || writers->table == table ? table : InvalidOid;
	writers->before = U64FromFullTransactionId(ReadNextFullTransactionId());
}

static UnloggedWriters
unseen_writers(UnloggedWriters writers)
{
	if (snapshot_sees_all_before(GetActiveSnapshot(), writers.before))
		writers = (UnloggedWriters){0};
	return writers;
}

/*
 * Has just the fingerprint's triggers log. A table that was renamed away may still have others, and
 * so may one whose changes cannot be followed.
 */
static void
list_triggers(const IncrementalPlan *incremental)
{
	const StoredObject *object = incremental->plan->stored->object;
	ListCell *cell;

	foreach (cell, incremental->unlisted_triggers)
		logging_trigger_add(object, lfirst_oid(cell));
	if (incremental->lists_other_triggers)
		logging_triggers_remove(object, incremental->fingerprint->origins);
}

UnloggedWriters
incremental_consume_log(const IncrementalPlan *incremental, const Backlog *backlog,
						bool snapshot_precedes_plan)
{
	bool catalogs_changed = verdict_reach(incremental, backlog).catalogs_changed;
	UnloggedWriters writers = {0};
	ListCell *cell;

	change_log_delete(incremental->plan->stored->object->id, GetActiveSnapshot(), NULL, NULL);
	if (catalogs_changed &&
		!IsolationIsSerializable()) /* it would conflict with other hierarchies */
		change_log_delete_strays();
	list_triggers(incremental);

	if (backlog->baseline != NULL)
		writers = unseen_writers(backlog->baseline->unlogged);
	if (backlog->paused || backlog->unreadable || (catalogs_changed && snapshot_precedes_plan))
		add_unlogged_writers(&writers, NULL);
	foreach (cell, backlog->paused_watches)
		add_unlogged_writers(&writers, lfirst(cell));
	foreach (cell, incremental->unlisted_triggers)
		add_unlogged_writers(&writers,
							 fingerprint_find_watch(incremental->fingerprint, lfirst_oid(cell)));
	return unseen_writers(writers);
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

static void
set_hashes(Baseline *baseline, const List *items)
{
	ListCell *cell;

	baseline->hash_count = 0;
	baseline->hashes = new_array(uint64, list_length(items));
	foreach (cell, items)
		if (!((FingerprintItem *) lfirst(cell))->is_lost_trigger)
			baseline->hashes[baseline->hash_count++] = ((FingerprintItem *) lfirst(cell))->hash;
	baseline_sort_hashes(baseline);
}

static const Fingerprint *
take_fingerprint_again(const IncrementalPlan *incremental)
{
	CommandCounterIncrement();
	return fingerprint_take(incremental->plan, incremental->watches);
}

/*
 * Returns the plan's items that still hold. A partition that was attached just now has been read,
 * and a policy may have come to apply. Either might be undone before the next refresh looks.
 */
static List *
lasting_items(const IncrementalPlan *incremental)
{
	const Fingerprint *again = take_fingerprint_again(incremental);
	List *items = NIL;
	Baseline now;
	ListCell *cell;

	if (again->full_reason != NULL)
		return NIL;
	set_hashes(&now, again->items);
	foreach (cell, incremental->fingerprint->items)
	{
		FingerprintItem *item = lfirst(cell);

		if (item->is_lost_trigger || baseline_has_hash(&now, item->hash))
			items = lappend(items, item);
	}
	return items;
}

static List *
items_of_watches(const List *items, const List *watches)
{
	List *found = NIL;
	ListCell *cell;

	foreach (cell, items)
		if (list_member_ptr(watches, ((FingerprintItem *) lfirst(cell))->watch))
			found = lappend(found, lfirst(cell));
	return found;
}

/*
 * Puts the lost triggers back unless that means waiting, and returns the items as they then are.
 * This comes last, since the locks keep writers out until the commit. They were free to write until
 * now.
 */
static List *
restore_triggers(const IncrementalPlan *incremental, const List *items, Baseline *next)
{
	List *lost = incremental->fingerprint->lost;
	List *others = list_difference_ptr(items, items_of_watches(items, lost));
	const Fingerprint *restored;
	ListCell *cell;

	if (attempt(install_watches, lost) != NULL)
	{
		next->follows_all = false;
		return others;
	}
	restored = take_fingerprint_again(incremental);
	foreach (cell, lost)
		add_unlogged_writers(&next->unlogged, lfirst(cell));
	next->unlogged = unseen_writers(next->unlogged);
	if (list_length(items) < list_length(incremental->fingerprint->items) ||
		restored->full_reason != NULL || restored->lost != NIL)
		return others;
	return list_concat(others, items_of_watches(restored->items, lost));
}

void
incremental_leave_baseline(const IncrementalPlan *incremental, const Baseline *baseline,
						   bool has_recalculated)
{
	const RefreshPlan *plan = incremental->plan;
	const Fingerprint *fingerprint = incremental->fingerprint;
	int32 object_id = plan->stored->object->id;
	const List *items = NIL;
	Baseline next = *baseline;
	ListCell *cell;

	/* The snapshot now sees this refresh's writes too, but still nothing more of anybody else's. */
	snapshot_see_own_writes();
	change_log_delete(object_id, GetActiveSnapshot(), is_on_stored_table, fingerprint);

	next.follows_all = fingerprint->follows_all;
	if (fingerprint->full_reason == NULL)
	{
		items = has_recalculated || plan->stored->apply_policies ? lasting_items(incremental)
																 : fingerprint->items;
		if (fingerprint->lost != NIL)
			items = restore_triggers(incremental, items, &next);
	}
	set_hashes(&next, items);
	next.keys = new_array(uint64, list_length(plan->measures));
	foreach (cell, plan->measures)
		next.keys[next.measure_count++] =
			baseline_measure_key(((StoredMeasure *) lfirst(cell))->type);

	change_log_append(object_id, (LogEntry){ENTRY_BASELINE, .data = baseline_encode(&next)});
	if (next.hash_count == 0)
		change_log_append(object_id, (LogEntry){ENTRY_PAUSE});
}
