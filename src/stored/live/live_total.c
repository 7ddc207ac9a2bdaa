/*
 * hierroll.live_total: one row of a measure, as a refresh in this transaction would store it. It
 * comes from the change log where that can tell, and otherwise from the node's branch.
 *
 * A reader is a caller without the owner's rights, who must learn no more than the row would tell
 * if it were stored. Messages from the calculation may name facts, so a reader gets none of them.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "registry/catalog.h"
#include "registry/object.h"
#include "stored/check.h"
#include "stored/live/reader.h"
#include "stored/measure_rows.h"

typedef struct LiveCall
{
	FunctionCallInfo fcinfo;
	Selection selection;
	TypedId id;
	const IncrementalPlan *incremental; /* NULL if the log is of no use */
	TableRow row;
} LiveCall;

static void
check_definition(LiveCall *call)
{
	Selection *selection = &call->selection;
	SavedRole caller = reader_enter(selection);
	List *columns;

	call->incremental = live_log_plan(selection);
	if (call->incremental == NULL)
	{
		stored_hierarchy_check(selection->stored);
		stored_measure_check(selection->stored, selection->measure);
	}
	owner_leave(caller);

	columns = measure_table_columns(selection->stored, selection->measure);
	selection->id_type = ((OwnedColumn *) list_nth(columns, SUMMARY_COLUMN_NODE_ID))->type;
	selection->groups = list_copy_tail(columns, SUMMARY_COLUMN_FIRST_GROUP);
}

/* Reads them under the caller's settings. Returns false if no node can have that id. */
static bool
read_node_and_groups(LiveCall *call)
{
	Selection *selection = &call->selection;
	const Shape *shape = selection->stored->shape;
	char *text = optional_id_text(call->fcinfo, "node_id");
	Oid type = argument_type(call->fcinfo, "node_id");

	selection_read_groups(selection, call->fcinfo);
	if (selection->groups != NIL && selection->group_values == NULL)
		selection_wrong_groups(selection);
	if (text == NULL || (type == INT8OID && is_integer_type(selection->id_type) &&
						 !convert_id(required_argument(call->fcinfo, "node_id"), type,
									 selection->id_type, &selection->node_id)))
		return false;
	call->id = read_typed_id(shape, "node_id", text);
	selection->node_id = list_length(shape->id) > 1 ? CStringGetTextDatum(text) : call->id.parts[0];
	return true;
}

static void
calculate_row(void *argument)
{
	LiveCall *call = argument;
	SavedRole caller = reader_enter(&call->selection);

	if (call->incremental == NULL ||
		!live_row_from_log(call->incremental, &call->selection, &call->row))
		call->row = live_row_from_sources(&call->selection, &call->id);
	owner_leave(caller);
}

/* A failure shows that the node exists, so it is told only where a row would be. */
static void
calculate_for_reader(LiveCall *call, const RowPolicies *policies)
{
	const Selection *selection = &call->selection;
	const ErrorData *error = attempt(calculate_row, call);

	if (error != NULL && reader_may_see(selection, policies, live_row_without_values(selection)))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("could not calculate measure \"%s\" of hierarchy \"%s\"",
					   selection->measure->type, selection->stored->object->name),
				errhint("The same call by role \"%s\" shows the cause.",
						GetUserNameFromId(selection->stored->object->owner, false)));
	if (error != NULL ||
		(call->row.values != NULL && !reader_may_see(selection, policies, call->row)))
		call->row = NO_ROW;
}

static void
answer_reader(LiveCall *call)
{
	const RowPolicies *policies = reader_check_rights(&call->selection);
	GucScope settings = guc_scope_begin();

	guc_set("client_min_messages", "error");
	check_definition(call);

	/* Before a policy is given our values, we must know that its table has their types. */
	if (policies != NULL)
		measure_table_find(call->selection.stored, call->selection.measure);
	if (read_node_and_groups(call))
		calculate_for_reader(call, policies);
	guc_scope_end(settings);
}

static void
answer_call(void *argument)
{
	LiveCall *call = argument;
	const StoredObject *object =
		object_find(required_text(call->fcinfo, "hierarchy"), KIND_HIERARCHY);
	Selection *selection = &call->selection;

	selection->stored = stored_hierarchy_load(object);
	selection->measure =
		stored_measure_find(selection->stored, required_text(call->fcinfo, "measure_type"), false);
	if (!OidIsValid(object->owner) || !has_privs_of_role(GetUserId(), object->owner))
	{
		answer_reader(call);
		return;
	}
	check_definition(call);
	if (read_node_and_groups(call))
		calculate_row(call);
}

static void *
begin_live_total(FunctionCallInfo fcinfo, TupleDesc columns)
{
	LiveCall *call = palloc(sizeof(LiveCall));

	*call = (LiveCall){fcinfo, {.group_text = ""}};
	catalog_under_snapshot(answer_call, call);
	return &call->row;
}

static bool
next_live_row(void *state, Datum *values, bool *nulls)
{
	TableRow *row = state;

	if (row->values == NULL)
		return false;
	memcpy(values, row->values + SUMMARY_COLUMN_FIRST_VALUE, FACT_SETS * sizeof(Datum));
	memcpy(nulls, row->nulls + SUMMARY_COLUMN_FIRST_VALUE, FACT_SETS * sizeof(bool));
	*row = NO_ROW;
	return true;
}

SQL_FUNCTION(hierroll_live_total);
Datum
hierroll_live_total(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_live_total, next_live_row);
}
