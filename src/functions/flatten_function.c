/* hierroll.flatten and hierroll.flatten_as give each node with its route to a root. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "argument/shape.h"
#include "forest/route.h"
#include "functions/id_output.h"
#include "functions/root_argument.h"
#include "pg/call.h"

enum
{
	COLUMN_NODE_ID,
	COLUMN_PARENT_ID,
	COLUMN_ANCESTORS,
	COLUMN_PATH,
	COLUMN_DEPTH,
	COLUMN_ROOT_ID,
	COLUMN_IS_LEAF,
	COLUMN_STATUS
};

typedef struct FlattenCall
{
	Flatten *rows;
	const LoadedBranch *branch; /* NULL without a root */
	IdOutput ids;
	bool include_self;
	Route *route;
} FlattenCall;

static void *
begin_flatten(FunctionCallInfo fcinfo, TupleDesc columns)
{
	bool root_first = optional_bool(fcinfo, "root_first");
	const Shape *shape = shape_from_call(fcinfo);
	const LoadedBranch *branch = read_root_branch(fcinfo, shape, NIL, branch_read);
	const Hierarchy *hierarchy = branch ? branch->hierarchy : hierarchy_read(shape, NIL, NIL);
	FlattenCall *call = palloc(sizeof(FlattenCall));

	call->branch = branch;
	call->rows = hierarchy_flatten(hierarchy);
	call->ids = id_output_create(hierarchy, columns);
	call->include_self = optional_bool(fcinfo, "include_self");
	call->route = route_create((RouteFormat){.id_type = call->ids.type,
											 .ids_root_first = root_first,
											 .path_root_first = root_first,
											 .separator = hierarchy->shape->spec.separator});
	hierarchy_warn_if_broken(hierarchy);
	return call;
}

static void
extend_route(FlattenCall *call, const FlatRow *row, Datum id)
{
	const Hierarchy *hierarchy = call->ids.hierarchy;
	const text *segment;

	if (hierarchy->shape->id_is_path)
		segment = hierarchy_last_segment(hierarchy, row->node);
	else if (call->ids.type == TEXTOID)
		segment = DatumGetTextPP(id);
	else
		segment = cast_to_text(hierarchy->ids->cast, hierarchy_id(hierarchy, row->node));

	route_set(call->route, row->depth, row->node, id, segment);
}

/* The nodes above a branch get no rows, but are on its routes. */
static bool
next_shown_row(FlattenCall *call, FlatRow *row)
{
	while (flatten_next(call->rows, row))
	{
		if (call->branch == NULL || call->branch->contains[row->node])
			return true;
		CHECK_FOR_INTERRUPTS();
		if (row->depth >= 0)
			extend_route(call, row, output_id(&call->ids, row->node));
	}
	return false;
}

static bool
next_flat_row(void *state, Datum *values, bool *nulls)
{
	FlattenCall *call = state;
	FlatRow row;
	bool is_leaf;

	if (!next_shown_row(call, &row))
		return false;
	is_leaf = call->ids.hierarchy->forest->flags[row.node].is_leaf;
	values[COLUMN_NODE_ID] = output_id(&call->ids, row.node);
	values[COLUMN_IS_LEAF] = BoolGetDatum(is_leaf);
	values[COLUMN_STATUS] = output_status(&call->ids, row.node);
	if (row.depth < 0)
	{
		nulls[COLUMN_PARENT_ID] =
			!output_named_parent(&call->ids, row.node, &values[COLUMN_PARENT_ID]);
		nulls[COLUMN_ANCESTORS] = nulls[COLUMN_PATH] = nulls[COLUMN_DEPTH] = nulls[COLUMN_ROOT_ID] =
			true;
		return true;
	}

	/* Most nodes are leaves, which no later row builds on. */
	if (call->include_self || !is_leaf || row.depth == 0)
		extend_route(call, &row, values[COLUMN_NODE_ID]);
	nulls[COLUMN_PARENT_ID] = row.depth == 0;
	values[COLUMN_PARENT_ID] = route_id(call->route, Max(row.depth - 1, 0));
	values[COLUMN_ANCESTORS] =
		PointerGetDatum(route_id_array(call->route, row.depth + call->include_self));
	values[COLUMN_PATH] = PointerGetDatum(route_path(call->route, row.depth + call->include_self));
	values[COLUMN_DEPTH] = Int32GetDatum(row.depth);
	values[COLUMN_ROOT_ID] = route_id(call->route, 0);
	return true;
}

SQL_FUNCTION(hierroll_flatten);
Datum
hierroll_flatten(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_flatten, next_flat_row);
}
