#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "functions/output.h"

IdOutput
id_output_create(const Hierarchy *hierarchy, TupleDesc columns)
{
	Oid type = TupleDescAttr(columns, 0)->atttypid;
	IdOutput output = {hierarchy, type, type == getBaseType(hierarchy->shape->shown_id.type),
					   text_cast_create(type)};

	for (NodeStatus status = 0; status < lengthof(output.statuses); status++)
		output.statuses[status] = CStringGetTextDatum(node_status_name(status));
	return output;
}

/* Going through text refuses what a cast would round. */
static Datum
output_text(const IdOutput *output, const text *id)
{
	return output->type == TEXTOID ? PointerGetDatum(id) : cast_from_text(output->cast, id);
}

Datum
output_id(const IdOutput *output, int32 node)
{
	Datum id = hierarchy_id(output->hierarchy, node);

	return output->is_own_type
			   ? id
			   : output_text(output, cast_to_text(output->hierarchy->ids->cast, id));
}

bool
output_named_parent(const IdOutput *output, int32 node, Datum *id)
{
	int32 parent = hierarchy_named_parent(output->hierarchy, node);
	const text *missing =
		parent == MISSING_NODE ? hierarchy_missing_parent(output->hierarchy, node) : NULL;

	if (parent >= 0)
		*id = output_id(output, parent);
	else if (missing != NULL)
		*id = output_text(output, missing);
	return parent >= 0 || missing != NULL;
}
