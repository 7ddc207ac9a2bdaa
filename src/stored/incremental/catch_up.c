/*
 * Writes the nodes first, as a full refresh does, then each measure that has a delta, and last the
 * measures that have a reason instead.
 */
#include "postgres.h"

#include "pg/snapshot.h"
#include "pg/strings.h"
#include "stored/full_refresh.h"
#include "stored/incremental/catch_up.h"
#include "stored/incremental/changes/index_need.h"
#include "stored/incremental/log_upkeep.h"
#include "stored/incremental/measures/delta_compare.h"
#include "stored/incremental/measures/new_periods.h"
#include "stored/incremental/measures/period_delta.h"
#include "stored/incremental/nodes/node_delta_write.h"
#include "stored/write_rows.h"

typedef struct Progress
{
	const IncrementalPlan *incremental;
	CatchUp result;
	List *reasons;
	bool has_changed_sources; /* by a cascade or a trigger on the node table */
} Progress;

static void
add_reason(Progress *progress, const char *reason)
{
	if (find_string(progress->reasons, reason) < 0)
		progress->reasons = lappend(progress->reasons, pstrdup(reason));
}

/* The statements come last, so that they can be copied. */
static const char *
reasons_text(List *reasons, const List *missing_indexes)
{
	int position = find_string(reasons, INDEX_IS_MISSING);

	if (position >= 0)
		reasons = lappend(list_delete_nth_cell(reasons, position),
						  psprintf(INDEX_IS_MISSING ": %s", join_strings(missing_indexes, "; ")));
	return reasons ? join_strings(reasons, "; ") : NULL;
}

static void
note_own_writes(void *argument)
{
	Progress *progress = argument;

	progress->has_changed_sources |= incremental_forget_own_changes(progress->incremental);
}

static void
write_nodes(Progress *progress, Changes *changes, const NodeDelta *delta)
{
	const RefreshPlan *plan = progress->incremental->plan;
	CatchUp *result = &progress->result;
	const char *reason = node_delta_write(plan, changes, delta, &result->rows_written);

	result->findings.nodes += delta->added_nodes;
	result->findings.broken_nodes += delta->added_broken_nodes;
	if (reason != NULL)
	{
		FullRefresh nodes = {refresh_plan_part(plan, NIL, NIL), .on_own_writes = note_own_writes,
							 .argument = progress};

		snapshot_see_own_writes();
		full_refresh_run(&nodes);
		add_reason(progress, reason);
		result->rows_written += nodes.rows_written;
		result->nodes = nodes.findings.nodes;
	}
	snapshot_see_own_writes();
	note_own_writes(progress);
}

static void
write_measures(Progress *progress, const List *deltas)
{
	const RefreshPlan *plan = progress->incremental->plan;
	ListCell *cell;

	foreach (cell, deltas)
	{
		MeasureDelta *delta = lfirst(cell);
		List *differences;

		if (delta->reason == NULL && period_delta_grows(delta))
		{
			progress->result.rows_written += differences_write(plan, new_periods_rows(plan, delta));
			snapshot_see_own_writes();
		}
		if (delta->reason != NULL || delta->rows == NULL || rowstore_count(delta->rows) == 0)
			continue;
		differences = delta_compare(plan, delta);
		if (differences == NIL)
			continue;
		progress->result.rows_written -= new_periods_rewritten_rows(delta, differences);
		progress->result.rows_written += differences_write(plan, differences);
	}
}

static void
recalculate_measures(Progress *progress, const List *deltas)
{
	CatchUp *result = &progress->result;
	List *places = NIL;
	List *states = NIL;
	FullRefresh full = {.keeps_nodes = true};
	ListCell *cell;

	foreach (cell, deltas)
	{
		const MeasureDelta *delta = lfirst(cell);

		result->findings.measures = lappend(result->findings.measures, delta->finding);
		if (delta->reason != NULL)
			add_reason(progress, delta->reason);
		else if (period_delta_shared_reason(progress->incremental->plan, deltas,
											foreach_current_index(cell)) == NULL)
			continue;
		places = lappend_int(places, foreach_current_index(cell));
		states = lappend(states, unconstify(MeasureState *, delta->state));
	}
	if (places == NIL)
		return;

	/* A function in one of these may read the totals that were just written. */
	snapshot_see_own_writes();
	full.plan = refresh_plan_part(progress->incremental->plan, places, private_series(states));
	full_refresh_run(&full);
	if (list_length(places) == list_length(deltas) ||
		incremental_change_limit(full.totals) > result->baseline.change_limit)
		result->baseline.change_limit = incremental_change_limit(full.totals);
	for (int i = 0; i < list_length(places); i++)
	{
		int place = list_nth_int(places, i);

		lfirst(list_nth_cell(result->findings.measures, place)) =
			list_nth(full.findings.measures, i);
		result->baseline.scales[place] = measure_state_scale(list_nth(states, i), full.totals);
	}
	result->findings.foreign_tables = full.findings.foreign_tables;
	result->rows_written += full.rows_written;
	result->nodes = full.findings.nodes;
	result->facts = totals_fact_count(full.totals);
}

static void
write_deltas(Progress *progress, Changes *changes, const Deltas *deltas)
{
	CatchUp *result = &progress->result;

	result->findings = *progress->incremental->plan->last_findings;
	result->findings.measures = NIL;
	result->nodes = deltas->nodes_read;
	result->facts = deltas->facts;
	if (deltas->nodes != NULL)
		write_nodes(progress, changes, deltas->nodes);
	if (progress->has_changed_sources)
		result->full_reason = "writing the node table changed a source";
	else
		write_measures(progress, deltas->measures);
}

CatchUp
catch_up(const IncrementalPlan *incremental, Backlog *backlog)
{
	Deltas *deltas = incremental_judge(incremental, backlog);
	Progress progress = {incremental};
	CatchUp *result = &progress.result;
	List *missing_indexes = NIL;
	ListCell *cell;

	if (deltas->full_reason == NULL)
		deltas_compute(incremental->plan, backlog->changes, deltas);
	result->full_reason = deltas->full_reason;
	if (result->full_reason == NULL)
		write_deltas(&progress, backlog->changes, deltas);
	foreach (cell, backlog->changes->missing_indexes)
		missing_indexes = lappend(missing_indexes, pstrdup(lfirst(cell)));
	backlog_free_rows(backlog);

	if (result->full_reason != NULL)
	{
		result->full_reason =
			reasons_text(list_make1(pstrdup(result->full_reason)), missing_indexes);
		return *result;
	}
	result->baseline = incremental_kept_baseline(incremental, backlog);
	recalculate_measures(&progress, deltas->measures);
	result->reason = reasons_text(progress.reasons, missing_indexes);
	return *result;
}
