/* hierroll.explode and hierroll.explode_as give how much of each node one root holds. */
#include "postgres.h"

#include "functions/id_output.h"
#include "functions/root_argument.h"
#include "hierarchy/quantities.h"
#include "pg/call.h"

enum
{
	COLUMN_NODE_ID,
	COLUMN_QUANTITY,
	COLUMN_IS_LEAF
};

typedef struct ExplodeCall
{
	const LoadedBranch *branch;
	IdOutput ids;
	Numeric *quantities;
	int32 next;
} ExplodeCall;

static void *
begin_explode(FunctionCallInfo fcinfo, TupleDesc columns)
{
	const Shape *shape = shape_from_call(fcinfo);
	const char *weight = optional_text(fcinfo, "weight");
	Measure *measure = measure_of_weight(shape, weight ? weight : "(1)");
	ExplodeCall *call = palloc0(sizeof(ExplodeCall));
	const Hierarchy *hierarchy;

	required_argument(fcinfo, "root");
	call->branch = read_root_branch(fcinfo, shape, list_make1(measure), branch_read_alone);
	hierarchy = call->branch->hierarchy;
	call->ids = id_output_create(hierarchy, columns);
	call->quantities = branch_quantities(hierarchy, measure, call->branch->top);
	hierarchy_warn_if_broken(hierarchy);
	return call;
}

static bool
next_part(void *state, Datum *values, bool *nulls)
{
	ExplodeCall *call = state;
	int32 node;

	if (call->next == call->branch->count)
		return false;
	node = call->branch->nodes[call->next++];
	values[COLUMN_NODE_ID] = output_id(&call->ids, node);
	values[COLUMN_QUANTITY] = NumericGetDatum(call->quantities[node]);
	values[COLUMN_IS_LEAF] = BoolGetDatum(call->ids.hierarchy->forest->flags[node].is_leaf);
	return true;
}

SQL_FUNCTION(hierroll_explode);
Datum
hierroll_explode(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_explode, next_part);
}
