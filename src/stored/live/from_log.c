/*
 * Calculates a live row as an incremental refresh does, up to the point where that would write.
 *
 * The log, the stored rows and the sources are read under one snapshot, which sees a refresh with
 * the entries that it deleted or not at all. So a refresh that is running makes no difference. The
 * fingerprint is newer than the snapshot, but if it equals the baseline's, it has held throughout.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/datum.h"

#include "pg/attempt.h"
#include "pg/quote.h"
#include "pg/subscription.h"
#include "stored/incremental/measures/delta_compare.h"
#include "stored/incremental/measures/period_delta.h"
#include "stored/live/live_row.h"
#include "stored/shared_periods.h"

typedef struct Planning
{
	StoredHierarchy *stored;
	const IncrementalPlan *incremental;
} Planning;

static void
plan_refresh(void *argument)
{
	Planning *planning = argument;
	GucScope settings = guc_scope_begin();

	guc_set("lock_timeout", "1ms");
	planning->incremental = incremental_plan_make(refresh_plan_make(planning->stored, NULL));
	check_first_copies_done(planning->incremental->plan->sources);
	guc_scope_end(settings);
}

/* A refresh would write those first, and the log does not have what it would write. */
static bool
reads_stored_tables(const RefreshPlan *plan)
{
	ListCell *cell;

	foreach (cell, plan->tables)
		if (list_member_oid(plan->sources, ((StoredTable *) lfirst(cell))->relid))
			return true;
	return plan->upstream != NIL;
}

/* The plan takes in the stored tables and the other measures, none of which the branch needs. */
const IncrementalPlan *
live_log_plan(const Selection *selection)
{
	Planning planning = {selection->stored};

	if (!selection->stored->tracked || !selection->measure->refreshed ||
		attempt(plan_refresh, &planning) != NULL || reads_stored_tables(planning.incremental->plan))
		return NULL;
	return planning.incremental;
}

static void
copy_row(TupleTableSlot *slot, void *argument)
{
	TupleDesc columns = slot->tts_tupleDescriptor;
	TableRow *row = argument;

	*row = (TableRow){new_zeroed_array(Datum, columns->natts), new_array(bool, columns->natts)};
	for (int i = 0; i < columns->natts; i++)
		if (!(row->nulls[i] = slot->tts_isnull[i]))
			row->values[i] = datumCopy(slot->tts_values[i], TupleDescAttr(columns, i)->attbyval,
									   TupleDescAttr(columns, i)->attlen);
}

static char *
is_selected_node(const Selection *selection, const char *id, QueryInputs *inputs)
{
	int param = query_add_param(inputs, selection->id_type, selection->node_id, false);

	return quote_equality(id, psprintf("$%d", param), selection->id_type);
}

/* `from` has the columns of the measure's table, under the alias "stored". */
static TableRow
selected_row(const Selection *selection, const char *columns, const char *from, QueryInputs inputs)
{
	const char *same_node = is_selected_node(selection, "stored.node_id", &inputs);
	List *groups = NIL;
	TableRow row = NO_ROW;
	ListCell *cell;

	foreach (cell, owned_column_names(selection->groups))
		groups = lappend(groups, quote_qualified_identifier("stored", lfirst(cell)));
	query_read(psprintf("SELECT %s FROM %s stored "
						"WHERE %s AND stored.measure_type OPERATOR(pg_catalog.=) %s%s",
						columns, from, same_node, quote_literal_cstr(selection->measure->type),
						selection_group_condition(selection, groups, &inputs)),
			   &inputs, NULL, copy_row, &row);
	return row;
}

TableRow
live_stored_row(const Selection *selection, Oid table, const List *names)
{
	return selected_row(selection, quote_columns_of("stored", names),
						psprintf("ONLY %s", quote_relation(table)), (QueryInputs){0});
}

static TableRow
changed_row(const Selection *selection, Difference *difference, RowChange change)
{
	QueryInputs inputs = {0};

	if (!difference_has(difference, change))
		return NO_ROW;
	rowstore_offer(difference->rows[change], &inputs);
	return selected_row(selection, "*", difference->rows[change]->name, inputs);
}

/* The connective joins two conditions on a row: that its node was the selected one, and is. */
static char *
rows_of_node_query(const Selection *selection, const MeasureDelta *delta, const char *connective,
				   QueryInputs *inputs)
{
	const char *was_node = is_selected_node(selection, "c0", inputs);
	const char *is_node =
		is_selected_node(selection, psprintf("c%d", delta_new_id_column(delta)), inputs);

	rowstore_offer(delta->rows, inputs);
	return psprintf("SELECT * FROM %s WHERE %s %s %s", delta->rows->name, was_node, connective,
					is_node);
}

/* Each row of a delta is applied by itself. */
static void
keep_rows_of_node(const Selection *selection, Changes *changes, MeasureDelta *delta)
{
	QueryInputs inputs = {0};
	RowStore *rows = changes_new_rows(changes, delta->rows->columns);

	query_read(rows_of_node_query(selection, delta, "OR", &inputs), &inputs, NULL,
			   rowstore_add_slot, rows);
	delta->rows = rows;
}

/* A path or a composite id can be spelled in ways that its stored form does not equal. */
static bool
has_loose_ids(const Selection *selection)
{
	const Shape *shape = selection->stored->shape;

	return shape->id_is_path || list_length(shape->id) > 1;
}

static bool
is_respelled(const Selection *selection, const MeasureDelta *delta)
{
	QueryInputs inputs = {0};

	return query_count(rows_of_node_query(selection, delta, "AND NOT", &inputs), &inputs) > 0;
}

/* Returns the selected measure's delta, or NULL if the log cannot tell. */
static MeasureDelta *
compute_delta(const IncrementalPlan *incremental, const Selection *selection, Backlog *backlog)
{
	Deltas *deltas = incremental_judge(incremental, backlog);
	MeasureDelta *selected = NULL;
	ListCell *cell;

	if (deltas->full_reason != NULL)
		return NULL;
	foreach (cell, deltas->measures)
	{
		MeasureDelta *delta = lfirst(cell);

		delta->needs_finding = false;
		if (delta->state->shown->measure == selection->measure->measure)
			selected = delta;
		else if (!measures_share_periods(selection->measure, list_nth(incremental->plan->measures,
																	  foreach_current_index(cell))))
			delta->reason = "it is not wanted";
	}
	deltas_compute(incremental->plan, backlog->changes, deltas);
	if (deltas->full_reason != NULL || selected->reason != NULL || period_delta_grows(selected))
		return NULL;
	if (selected->rows == NULL)
		return selected;
	keep_rows_of_node(selection, backlog->changes, selected);
	return has_loose_ids(selection) && is_respelled(selection, selected) ? NULL : selected;
}

/* Returns false if the measure must be recalculated after all. */
static bool
apply_delta(const RefreshPlan *plan, const Selection *selection, MeasureDelta *delta, TableRow *row)
{
	const StoredTable *table = delta->state->shown->table;
	bool goes = false;

	if (delta->rows != NULL && rowstore_count(delta->rows) > 0)
	{
		List *differences = delta_compare(plan, delta);
		Difference *difference;

		if (differences == NIL)
			return false;
		difference = difference_of(differences, table);
		*row = changed_row(selection, difference, ROW_STALE);
		if (row->values == NULL)
			*row = changed_row(selection, difference, ROW_MISSING);
		goes = changed_row(selection, difference, ROW_EXTRA).values != NULL;
		differences_end(differences);
	}
	if (row->values == NULL && !goes)
		*row = live_stored_row(selection, table->relid, owned_column_names(table->columns));
	return true;
}

/* For an id that no row was found by. */
static bool
may_be_spelled_otherwise(const RefreshPlan *plan, const Selection *selection)
{
	QueryInputs inputs = {0};

	if (!has_loose_ids(selection))
		return false;
	return selection->groups == NIL ||
		   query_count(psprintf("SELECT FROM ONLY %s WHERE %s",
								quote_relation(plan->node_table->relid),
								is_selected_node(selection, "node_id", &inputs)),
					   &inputs) == 0;
}

bool
live_row_from_log(const IncrementalPlan *incremental, const Selection *selection, TableRow *row)
{
	Backlog *backlog = backlog_read(selection->stored->object->id, incremental->fingerprint);
	MeasureDelta *delta = compute_delta(incremental, selection, backlog);
	bool is_known;

	*row = NO_ROW;
	is_known = delta != NULL && apply_delta(incremental->plan, selection, delta, row);
	backlog_free_rows(backlog);
	return is_known &&
		   (row->values != NULL || !may_be_spelled_otherwise(incremental->plan, selection));
}
