/*
 * Decides whether a tracked refresh can be incremental.
 *
 * An incremental refresh is right if the stored tables equalled the sources under the last
 * refresh's snapshot, and the log holds every change since. Triggers write the log in the writers'
 * own transactions, so a snapshot sees a change exactly when it sees its entry. Two things can
 * break that, and each has what depends on that table recalculated (verdict.c):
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

#include "pg/memory.h"
#include "stored/incremental/incremental_refresh.h"
#include "stored/incremental/measures/state_table.h"
#include "stored/incremental/verdict.h"
#include "stored/incremental/watch/logging_trigger.h"
#include "stored/incremental/watch/trigger_ddl.h"

/* Following one changed row costs about as much as reading this many in a full refresh. */
#define ROWS_PER_CHANGE 25
#define MIN_CHANGE_LIMIT 2500
#define MAX_CHANGE_LIMIT 2000000

static void
compare_listed_triggers(IncrementalPlan *incremental, const StoredObject *object)
{
	const List *origins = incremental->fingerprint->origins;
	List *listed = logging_triggers(object->id);

	if (equal(listed, origins))
		return;
	incremental->unlisted_triggers = list_difference_oid(origins, listed);
	incremental->lists_other_triggers = list_difference_oid(listed, origins) != NIL;
}

/* A measure that is recalculated each time has no use for state. */
static List *
plan_states(const RefreshPlan *plan, const Fingerprint *fingerprint)
{
	List *states = measure_states_plan(plan);
	ListCell *cell;

	foreach (cell, states)
	{
		MeasureState *state = lfirst(cell);

		if (fingerprint->obstacles[foreach_current_index(cell)] != NULL)
			*state = (MeasureState){.shown = state->shown};
	}
	return states;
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
	incremental->fingerprint = fingerprint = fingerprint_take(plan, incremental->watches);
	incremental->damage = fingerprint->damage;
	if (damage != NULL && (fingerprint->full_reason == NULL || fingerprint->damage != NULL))
	{
		incremental->damage = damage;
		fingerprint->full_reason = psprintf("%s: call track_changes", damage);
		fingerprint->follows_all = false;
	}
	if (fingerprint->full_reason == NULL)
	{
		incremental->states = plan_states(plan, fingerprint);
		compare_listed_triggers(incremental, plan->stored->object);
	}
	incremental->plan = refresh_plan_with(plan, private_series(incremental->states));
	return incremental;
}

/*
 * Returns how many facts have changed in the tables that are still followed. Only those are known
 * to have logged the columns that their watches have today.
 */
static int64
net_changes(const List *watches, Changes *changes, Verdict *verdict)
{
	int64 facts = 0;
	ListCell *cell;

	foreach (cell, watches)
	{
		const Watch *watch = lfirst(cell);
		const TableChanges *table;

		if (verdict->full_reason != NULL || !watch_logs_rows(watch->role) ||
			!verdict_needs(verdict, watch))
			continue;
		table = changes_net(changes, watch);
		if (table == NULL)
			verdict->full_reason = UNREADABLE_LOG;
		else if (watch->role == WATCH_FACTS && table->net_count > changes->limit)
			verdict_distrust(verdict, watch, TOO_MANY_CHANGES);
		else if (watch->role == WATCH_FACTS)
			facts += table->net_count;
	}
	return facts;
}

Baseline
incremental_kept_baseline(const IncrementalPlan *incremental, const Backlog *backlog)
{
	const List *measures = incremental->plan->measures;
	Baseline kept = {backlog->baseline->change_limit,
					 .scales = new_zeroed_array(int32, list_length(measures))};
	ListCell *cell;

	foreach (cell, measures)
	{
		int place =
			baseline_find_measure(backlog->baseline, ((StoredMeasure *) lfirst(cell))->type);

		if (place >= 0)
			kept.scales[foreach_current_index(cell)] = backlog->baseline->scales[place];
	}
	return kept;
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
	Verdict verdict = verdict_reach(incremental, backlog);
	int64 facts;
	Deltas *deltas;
	ListCell *cell;

	if (verdict.full_reason != NULL)
		return no_deltas(verdict.full_reason);
	backlog->changes->limit = backlog->baseline->change_limit;
	facts = net_changes(incremental->watches, backlog->changes, &verdict);
	if (verdict.full_reason != NULL)
		return no_deltas(verdict.full_reason);

	deltas = deltas_create(incremental->plan, incremental->states,
						   incremental_kept_baseline(incremental, backlog).scales);
	foreach (cell, deltas->measures)
		((MeasureDelta *) lfirst(cell))->reason = verdict.reasons[foreach_current_index(cell)];
	deltas->facts = facts;
	return deltas;
}

int64
incremental_change_limit(const FullTotals *totals)
{
	int64 rows = totals->hierarchy->forest->count + totals_fact_count(totals);

	return Min(MIN_CHANGE_LIMIT + rows / ROWS_PER_CHANGE, MAX_CHANGE_LIMIT);
}

Baseline
incremental_new_baseline(const IncrementalPlan *incremental, const FullTotals *totals)
{
	Baseline baseline = {incremental_change_limit(totals),
						 .scales =
							 new_zeroed_array(int32, list_length(incremental->plan->measures))};
	ListCell *cell;

	Assert(totals->plan == incremental->plan);
	foreach (cell, incremental->states)
		baseline.scales[foreach_current_index(cell)] = measure_state_scale(lfirst(cell), totals);
	return baseline;
}
