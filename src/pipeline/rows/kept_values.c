/*
 * Chooses the values that are kept of each source row. The source is read once, so they must serve
 * the executable's own writes, and its children's cascades and lookups too.
 */
#include "postgres.h"

#include "pipeline/rows/kept_values.h"
#include "pipeline/rows/lookup.h"

static void
add_lookup_value(ExecutableRows *parent, SqlExpr *value)
{
	if (value != NULL)
		parent->lookup_values = bms_add_member(parent->lookup_values, add_value(parent, value));
}

/* A lookup finds the parent's source row by the values that name it, and then needs its key. */
static void
add_lookup_values(ExecutableRows *parent, const Reference *reference)
{
	ListCell *cell;
	ListCell *part;

	foreach (cell, reference->parent_values)
		add_lookup_value(parent, lfirst(cell));
	foreach (cell, parent->executable->key)
	{
		const Field *field = lfirst(cell);

		add_lookup_value(parent, field->value);
		if (field->reference == NULL)
			continue;
		foreach (part, field->reference->fields)
			add_lookup_value(parent, ((Field *) lfirst(part))->origin);
	}
}

static void
add_reference_values(ExecutableRows *child, const Reference *reference)
{
	const PipelineRows *pipeline_rows = child->pipeline_rows;
	ListCell *cell;
	ListCell *value;

	foreach (cell, reference->fields)
		add_value(child, ((Field *) lfirst(cell))->origin);
	foreach (cell, pipeline_rows->plan->executables)
	{
		if (!supplies_parents(lfirst(cell), reference))
			continue;
		foreach (value, reference->parent_values)
			add_value(rows_of(pipeline_rows, lfirst(cell)), lfirst(value));
	}
	if (reference->is_mapped && !holds_parent_key(reference))
		add_lookup_values(rows_of(pipeline_rows, reference->parent), reference);
}

void
choose_kept_values(PipelineRows *pipeline_rows)
{
	ListCell *cell;
	ListCell *inner;

	foreach (cell, pipeline_rows->plan->executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		foreach (inner, written_fields(rows->executable))
			add_value(rows, ((Field *) lfirst(inner))->value);
		foreach (inner, rows->executable->references)
			if (((Reference *) lfirst(inner))->parent_values != NIL)
				add_reference_values(rows, lfirst(inner));
	}
}
