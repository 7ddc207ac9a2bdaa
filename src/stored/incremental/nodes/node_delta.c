/* Reads the region of the changed nodes in both versions, and judges whether it tells enough. */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/quote.h"
#include "registry/give_way.h"
#include "stored/incremental/nodes/node_delta.h"
#include "stored/node_rows.h"

static NodeDelta *
no_node_delta(const char *full_reason)
{
	NodeDelta *delta = palloc0(sizeof(NodeDelta));

	delta->full_reason = full_reason;
	return delta;
}

/* These are counted and warned of over the whole hierarchy. */
static bool
has_doubtful_rows(const Hierarchy *hierarchy)
{
	return hierarchy->edges->warnings != NIL || hierarchy->edges->lacks_edge != NULL;
}

static NodeDelta *
read_region(const RefreshPlan *plan, Changes *changes, RegionExtras extras)
{
	NodeDelta *delta = palloc0(sizeof(NodeDelta));
	List *measures = refresh_plan_measures(plan);
	const Hierarchy *before;
	const Hierarchy *now;

	delta->region = region_find(plan, changes, extras);
	if (delta->region.obstacle != NULL)
		return no_node_delta(delta->region.obstacle);
	delta->pair = hierarchy_pair_read(delta->region.shapes, (List *[]){measures, measures},
									  node_rows_details(plan->stored));
	if (delta->pair == NULL)
		return no_node_delta(NODES_ARE_REFUSED);

	before = delta->pair->versions[VERSION_BEFORE];
	now = delta->pair->versions[VERSION_NOW];
	if (delta->region.keys != NULL
			? has_doubtful_rows(before) || has_doubtful_rows(now)
			: list_length(now->edges->warnings) > list_length(before->edges->warnings))
		return no_node_delta("a row near the changed nodes is in doubt");
	delta->added_nodes = now->forest->count - before->forest->count;
	delta->added_broken_nodes = hierarchy_broken_nodes(now) - hierarchy_broken_nodes(before);
	return delta;
}

bool *
node_delta_restated(const NodeDelta *delta)
{
	const Hierarchy *now = delta->pair->versions[VERSION_NOW];
	RowStore *ids = unconstify(RowStore *, delta->region.restated);
	bool *restated = new_zeroed_array(bool, now->forest->count);
	const TupleTableSlot *row;

	rowstore_rewind(ids);
	while ((row = rowstore_next(ids)) != NULL)
	{
		int32 node = row->tts_isnull[0] ? NO_NODE : hierarchy_find(now, row->tts_values[0]);

		CHECK_FOR_INTERRUPTS();
		if (node != NO_NODE)
			restated[node] = true;
	}
	return restated;
}

/* Tops are ordered by their status first. */
bool
node_may_be_reordered(const HierarchyPair *pair, const bool *restated, int32 node)
{
	const Forest *now = pair->versions[VERSION_NOW]->forest;
	const Forest *before = pair->versions[VERSION_BEFORE]->forest;

	return restated[node] || node_is_recast(pair, VERSION_NOW, node) ||
		   (now->parent[node] == NO_NODE &&
			now->flags[node].status != before->flags[node_twin(pair, VERSION_NOW, node)].status);
}

static bool
order_of_tops_may_change(const NodeDelta *delta)
{
	const HierarchyPair *pair = delta->pair;
	const Forest *now = pair->versions[VERSION_NOW]->forest;
	const bool *restated = node_delta_restated(delta);

	for (int32 node = 0; node < now->count; node++)
		if (now->parent[node] == NO_NODE && (!node_keeps_parent(pair, VERSION_NOW, node) ||
											 node_may_be_reordered(pair, restated, node)))
			return true;
	return false;
}

/* Why the siblings of a changed node are not enough to give it its place in the order, or NULL. */
static const char *
order_obstacle(const RefreshPlan *plan)
{
	if (plan->stored->shape->missing_parents == MISSING_PARENTS_ADD)
		return "an added node is ordered by all the rows below it";
	if (position_standing_for(plan->node_table->columns, BRANCH_START_COLUMN) < 0)
		return psprintf("%s has no branch ranges to keep its order by",
						quote_relation(plan->node_table->relid));
	return NULL;
}

NodeDelta *
node_delta_compute(const RefreshPlan *plan, Changes *changes)
{
	const Validity *validity = plan->stored->shape->validity;
	bool is_ordered = plan->stored->shape->order_by != NULL;
	const char *obstacle = is_ordered ? order_obstacle(plan) : NULL;
	bool needs_siblings = is_ordered && obstacle == NULL;
	NodeDelta *delta;

	if (validity != NULL &&
		moment_now(validity_is_local(validity)) >= plan->last_findings->next_change)
		return no_node_delta("a row of the history has begun or ended");
	if (!nodes_have_changed(plan, changes))
		return NULL;
	if (validity != NULL)
		return no_node_delta("the history changed");
	delta = read_region(plan, changes, needs_siblings ? REGION_SIBLINGS : REGION_PLAIN);
	if (delta->full_reason != NULL || delta->region.keys == NULL)
		return delta;
	if (needs_siblings && order_of_tops_may_change(delta))
		return read_region(plan, changes, REGION_ALL_SIBLINGS);
	delta->table_reason = obstacle;
	return delta;
}
