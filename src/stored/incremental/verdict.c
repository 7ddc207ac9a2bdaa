/*
 * Finds the reasons to recalculate, and whom each concerns. One about a measure's expressions
 * concerns that measure, and one about a table of facts the measures that read it. Any other
 * concerns everything. The first reason found is kept, so the plainest are looked for first.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "pg/quote.h"
#include "stored/incremental/verdict.h"

#define DEFINITION_CHANGED "the definition changed"

static void
give_reason(const char **kept, const char *reason)
{
	if (*kept == NULL)
		*kept = reason;
}

void
verdict_distrust(Verdict *verdict, const Watch *watch, const char *reason)
{
	ListCell *cell;

	if (!watch_is_only_on_facts(watch))
		give_reason(&verdict->full_reason, reason);
	foreach (cell, watch->measures)
		give_reason(&verdict->reasons[lfirst_int(cell)], reason);
}

bool
verdict_needs(const Verdict *verdict, const Watch *watch)
{
	return watch_is_needed(watch, verdict->reasons);
}

/* Says why there is no baseline to compare the fingerprint with, or returns NULL. */
static const char *
lack_of_baseline(const IncrementalPlan *incremental, const Backlog *backlog)
{
	if (incremental->fingerprint->full_reason != NULL)
		return incremental->fingerprint->full_reason;
	if (backlog->redefined)
		return DEFINITION_CHANGED;
	if (incremental->damage != NULL && backlog->baseline == NULL)
		return incremental->damage;
	if (backlog->unreadable)
		return UNREADABLE_LOG;
	if (backlog->baseline == NULL)
		return "first refresh since tracking began or the database was restored";
	if (backlog->baseline->hash_count == 0)
		return incremental->damage ? incremental->damage : NOT_TRACKED_SINCE;
	return NULL;
}

/* Returns the places of the measures that were added since the baseline. */
static List *
judge_new_measures(Verdict *verdict, const RefreshPlan *plan, const Baseline *baseline)
{
	List *places = NIL;
	ListCell *cell;

	foreach (cell, plan->measures)
	{
		const StoredMeasure *stored = lfirst(cell);

		if (baseline_find_measure(baseline, stored->type) >= 0)
			continue;
		places = lappend_int(places, foreach_current_index(cell));
		give_reason(&verdict->reasons[foreach_current_index(cell)], DEFINITION_CHANGED);
		verdict->catalogs_changed = true;

		/* These are evaluated on the nodes as they were, which they need not fit. */
		if (stored->measure->weight != NULL ||
			!measure_links_to_id(plan->stored->shape, stored->measure))
			give_reason(&verdict->full_reason, DEFINITION_CHANGED);
	}
	return places;
}

static void
judge_changed_item(Verdict *verdict, const RefreshPlan *plan, const FingerprintItem *item,
				   const List *new_measures)
{
	const StoredTable *summary = lsecond(plan->tables);
	const Watch *watch = item->watch;
	const char *reason = psprintf(item->reason, quote_relation(item->relid));

	verdict->catalogs_changed = true;
	if (watch == NULL)
	{
		give_reason(&verdict->reasons[item->measure], reason);
		return;
	}

	/* A new measure may bring tables of its own, or need more of one that others use. */
	if (new_measures != NIL && !item->is_lost_trigger &&
		(watch->holds_nodes || list_intersection_int(watch->measures, new_measures) != NIL))
		reason = DEFINITION_CHANGED;
	if (watch->holds_nodes || watch->measures == NIL || watch->relid == summary->relid ||
		list_difference_int(watch->measures, new_measures) != NIL)
		verdict_distrust(verdict, watch, reason);
}

static void
judge_catalogs(Verdict *verdict, const IncrementalPlan *incremental, const Baseline *baseline)
{
	const Fingerprint *fingerprint = incremental->fingerprint;
	List *new_measures;
	ListCell *cell;

	for (int place = 0; place < list_length(incremental->plan->measures); place++)
		verdict->reasons[place] = fingerprint->obstacles[place];
	new_measures = judge_new_measures(verdict, incremental->plan, baseline);
	foreach (cell, fingerprint->items)
	{
		const FingerprintItem *item = lfirst(cell);

		if (item->is_lost_trigger || !baseline_has_hash(baseline, item->hash))
			judge_changed_item(verdict, incremental->plan, item, new_measures);
	}
	foreach (cell, incremental->unlisted_triggers)
	{
		verdict_distrust(verdict, fingerprint_find_watch(fingerprint, lfirst_oid(cell)),
						 NOT_TRACKED_SINCE);
		verdict->catalogs_changed = true;
	}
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

static void
judge_notes(Verdict *verdict, const Backlog *backlog)
{
	ListCell *cell;

	foreach (cell, backlog->touched)
		verdict_distrust(verdict, lfirst(cell), touch_reason(lfirst(cell)));
	if (backlog->paused)
		give_reason(&verdict->full_reason, TOO_MANY_CHANGES);
	foreach (cell, backlog->paused_watches)
		verdict_distrust(verdict, lfirst(cell), TOO_MANY_CHANGES);
	foreach (cell, backlog->changes->tables)
		if (((TableChanges *) lfirst(cell))->is_too_large)
			verdict_distrust(verdict, ((TableChanges *) lfirst(cell))->watch, TOO_MANY_CHANGES);
}

static void
judge_findings(Verdict *verdict, const Findings *findings)
{
	const char *reason = "the last refresh did not count unplaced facts";
	ListCell *cell;

	if (!findings->has_nodes)
		give_reason(&verdict->full_reason, reason);
	foreach (cell, findings->uncounted)
		give_reason(&verdict->reasons[lfirst_int(cell)], reason);
}

static void
judge_unlogged_writers(Verdict *verdict, const List *watches, UnloggedWriters writers)
{
	const char *reason =
		"a transaction that may not have logged its changes was open at the last refresh";
	ListCell *cell;

	if (writers.before == 0)
		return;
	if (!OidIsValid(writers.table))
		give_reason(&verdict->full_reason, reason);
	foreach (cell, watches)
		if (((Watch *) lfirst(cell))->relid == writers.table)
			verdict_distrust(verdict, lfirst(cell), reason);
}

Verdict
verdict_reach(const IncrementalPlan *incremental, const Backlog *backlog)
{
	Verdict verdict = {lack_of_baseline(incremental, backlog),
					   new_zeroed_array(const char *, list_length(incremental->plan->measures))};

	if (verdict.full_reason != NULL)
	{
		verdict.catalogs_changed = true;
		return verdict;
	}
	judge_catalogs(&verdict, incremental, backlog->baseline);
	judge_notes(&verdict, backlog);
	judge_findings(&verdict, incremental->plan->last_findings);
	judge_unlogged_writers(&verdict, incremental->watches, backlog->baseline->unlogged);
	return verdict;
}
