/* Converts ids to the type of a function's result, and makes the texts of the statuses. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "functions/id_output.h"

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

Datum
output_id(const IdOutput *output, int32 node)
{
	Datum id = hierarchy_id(output->hierarchy, node);
	const text *shown;

	if (output->is_own_type)
		return id;

	/* Going through text refuses what a cast would round. */
	shown = cast_to_text(output->hierarchy->ids->cast, id);
	return output->type == TEXTOID ? PointerGetDatum(shown) : cast_from_text(output->cast, shown);
}

bool
output_named_parent(const IdOutput *output, int32 node, Datum *id)
{
	int32 parent = hierarchy_named_parent(output->hierarchy, node);

	if (parent == MISSING_NODE)
		return hierarchy_missing_parent(output->hierarchy, node, output->cast, id);
	if (parent != NO_NODE)
		*id = output_id(output, parent);
	return parent != NO_NODE;
}
