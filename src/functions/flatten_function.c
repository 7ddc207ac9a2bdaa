/* hierroll.flatten and hierroll.flatten_as */
#include "postgres.h"

#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "argument/shape.h"
#include "forest/path.h"
#include "functions/id_output.h"
#include "functions/trail.h"
#include "hierarchy/flatten.h"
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
	IdOutput ids;
	int16 id_length;
	bool id_by_value;
	char id_alignment;
	bool include_self;
	Trail elements; /* ids as they lie in an array */
	Trail segments;
	StringInfoData segment;
} FlattenCall;

static void *
begin_flatten(FunctionCallInfo fcinfo, TupleDesc columns)
{
	bool root_first = optional_bool(fcinfo, "root_first");
	const Hierarchy *hierarchy = hierarchy_read(shape_from_call(fcinfo), NIL, NIL);
	FlattenCall *call = palloc(sizeof(FlattenCall));

	call->rows = flatten_begin(hierarchy);
	call->ids = id_output_create(hierarchy, columns);
	get_typlenbyvalalign(call->ids.type, &call->id_length, &call->id_by_value, &call->id_alignment);
	call->include_self = optional_bool(fcinfo, "include_self");
	call->elements = trail_create(root_first);
	call->segments = trail_create(root_first);
	initStringInfo(&call->segment);
	hierarchy_warn_if_broken(hierarchy);
	return call;
}

static void
extend_trails(FlattenCall *call, const FlatRow *row, Datum id)
{
	const Hierarchy *hierarchy = call->ids.hierarchy;
	Datum plain = call->id_length == -1 ? PointerGetDatum(PG_DETOAST_DATUM(id)) : id;
	Size size = att_addlength_datum(0, call->id_length, plain);
	Size padded = att_align_nominal(size, call->id_alignment);
	char *element = trail_replace(&call->elements, row->depth, padded);
	const text *shown =
		call->ids.type == TEXTOID
			? (text *) DatumGetPointer(plain)
			: cast_to_text(hierarchy->ids->cast, hierarchy_id(hierarchy, row->node));

	if (call->id_by_value)
		store_att_byval(element, plain, call->id_length);
	else
		memcpy(element, DatumGetPointer(plain), size);
	while (size < padded)
		element[size++] = 0;

	resetStringInfo(&call->segment);
	path_append(&call->segment, hierarchy->shape->spec.separator, VARDATA_ANY(shown),
				VARSIZE_ANY_EXHDR(shown));
	memcpy(trail_replace(&call->segments, row->depth, call->segment.len), call->segment.data,
		   call->segment.len);
}

static Datum
id_at_level(const FlattenCall *call, int32 level)
{
	return fetch_att(trail_piece(&call->elements, level), call->id_by_value, call->id_length);
}

static ArrayType *
ancestor_array(const FlattenCall *call, int32 levels)
{
	ArrayType *array;

	if (levels == 0)
		return construct_empty_array(call->ids.type);
	array = (ArrayType *) trail_copy(&call->elements, levels, ARR_OVERHEAD_NONULLS(1));
	array->ndim = 1;
	array->dataoffset = 0;
	array->elemtype = call->ids.type;
	ARR_DIMS(array)[0] = levels;
	ARR_LBOUND(array)[0] = 1;
	return array;
}

static bool
next_flat_row(void *state, Datum *values, bool *nulls)
{
	FlattenCall *call = state;
	FlatRow row;
	bool is_leaf;

	if (!flatten_next(call->rows, &row))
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

	if (call->include_self || !is_leaf || row.depth == 0)
		extend_trails(call, &row, values[COLUMN_NODE_ID]);
	nulls[COLUMN_PARENT_ID] = row.depth == 0;
	values[COLUMN_PARENT_ID] = id_at_level(call, Max(row.depth - 1, 0));
	values[COLUMN_ANCESTORS] =
		PointerGetDatum(ancestor_array(call, row.depth + call->include_self));
	values[COLUMN_PATH] =
		PointerGetDatum(trail_copy(&call->segments, row.depth + call->include_self, VARHDRSZ));
	values[COLUMN_DEPTH] = Int32GetDatum(row.depth);
	values[COLUMN_ROOT_ID] = id_at_level(call, 0);
	return true;
}

SQL_FUNCTION(hierroll_flatten);
Datum
hierroll_flatten(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_flatten, next_flat_row);
}
