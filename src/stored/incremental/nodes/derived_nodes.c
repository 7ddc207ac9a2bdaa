/* Tells from a definition whether it has derived nodes, and what its links need of their rows. */
#include "postgres.h"

#include "hierarchy/key_walk.h"
#include "stored/incremental/nodes/derived_nodes.h"

bool
has_derived_nodes(const Shape *shape)
{
	return shape->id_is_path || shape->missing_parents == MISSING_PARENTS_ADD;
}

bool
link_names_id(const Shape *shape, const Measure *measure, int nth)
{
	return list_nth(measure->link_paths, nth) != NULL ||
		   link_to_is_id(shape, list_nth(measure->link_to, nth));
}

static bool
has_part_of_id(const Shape *shape, const List *key)
{
	ListCell *part;
	ListCell *id_part;

	foreach (part, key)
		foreach (id_part, shape->given_id)
			if (same_expressions(list_make1(lfirst(part)), list_make1(lfirst(id_part))))
				return true;
	return false;
}

bool
links_hide_added_nodes(const Shape *shape, const Measure *measure)
{
	if (shape->missing_parents != MISSING_PARENTS_ADD)
		return false;
	for (int nth = 0; nth < list_length(measure->links); nth++)
		if (!link_names_id(shape, measure, nth) &&
			has_part_of_id(shape, list_nth(measure->link_to, nth)))
			return true;
	return false;
}

bool
plan_hides_added_nodes(const RefreshPlan *plan)
{
	ListCell *cell;

	foreach (cell, plan->series)
		if (links_hide_added_nodes(plan->stored->shape, ((Series *) lfirst(cell))->measure))
			return true;
	return false;
}

bool
measure_needs_only_ids(const Shape *shape, const Measure *measure)
{
	ListCell *cell;

	if (measure->weight != NULL)
		return false;
	if (shape->id_is_path)
		return !list_member_ptr(measure->link_paths, NULL);
	foreach (cell, measure->link_to)
		if (!link_to_is_id(shape, lfirst(cell)))
			return false;
	return true;
}

bool
nodes_are_just_paths(const RefreshPlan *plan)
{
	const StoredHierarchy *stored = plan->stored;
	const Shape *shape = stored->shape;
	ListCell *cell;

	if (!shape->id_is_path || shape->order_by != NULL || stored->label != NULL ||
		stored->details != NIL)
		return false;
	foreach (cell, plan->measures)
		if (!measure_needs_only_ids(shape, ((StoredMeasure *) lfirst(cell))->measure))
			return false;
	return true;
}

bool
nodes_are_paths_of_facts(const RefreshPlan *plan)
{
	const Shape *shape = plan->stored->shape;
	ListCell *cell;

	if (shape->missing_parents != MISSING_PARENTS_ADD || !nodes_are_just_paths(plan))
		return false;
	foreach (cell, plan->measures)
		if (((StoredMeasure *) lfirst(cell))->measure->facts->relid == shape->nodes->relid)
			return true;
	return false;
}
