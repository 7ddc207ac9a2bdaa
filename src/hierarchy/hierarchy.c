/* Reads a hierarchy for its callers, holds it against the limits, and answers questions on it. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/descend.h"
#include "forest/path.h"
#include "hierarchy/hierarchy.h"
#include "hierarchy/history.h"
#include "hierarchy/load.h"
#include "pg/settings.h"

Hierarchy *
hierarchy_read(const Shape *shape, List *measures, List *details)
{
	Hierarchy *hierarchy = load_hierarchy(shape, measures, details, NULL);

	hierarchy_refuse_breaks(hierarchy);
	return hierarchy;
}

void
check_depth(int32 depth)
{
	if (depth > hierroll_max_depth)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the hierarchy is deeper than hierroll.max_depth"),
			errdetail("Its depth is %d, and the limit is %d.", depth, hierroll_max_depth),
			errhint(
				"Lists of ancestors grow with depth. Raise hierroll.max_depth, or use hierroll.rollup, which has no such limit."));
}

void
hierarchy_check_depth(const Hierarchy *hierarchy)
{
	check_depth(forest_longest_route(hierarchy->forest, hierarchy->wanted));
}

Flatten *
hierarchy_flatten(const Hierarchy *hierarchy)
{
	int32 longest = forest_longest_route(hierarchy->forest, hierarchy->wanted);

	check_depth(longest);
	if (forest_extra_routes(hierarchy->forest, hierarchy->wanted) > hierroll_max_routes)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the hierarchy has more routes than hierroll.max_routes"),
			errdetail("Flatten gives a row for each route, and allows %d beyond one for each node.",
					  hierroll_max_routes),
			errhint(
				"Use hierroll.ancestry, which gives each ancestor once, or raise hierroll.max_routes."));
	return flatten_create(hierarchy->forest, hierarchy->wanted, longest);
}

Datum
hierarchy_id(const Hierarchy *hierarchy, int32 node)
{
	Assert(node >= 0 && node < hierarchy->forest->count);
	return key_list_value(&hierarchy->ids->in_preorder, node);
}

text *
hierarchy_last_segment(const Hierarchy *hierarchy, int32 node)
{
	return path_last_segment(hierarchy->shape->path_form->separator,
							 cast_to_text(hierarchy->ids->cast, hierarchy_id(hierarchy, node)));
}

int32
hierarchy_named_parent(const Hierarchy *hierarchy, int32 node)
{
	const Forest *forest = hierarchy->forest;
	int32 parent;

	if (forest->parent[node] != NO_NODE || forest->edge[node] < 0)
		return forest->parent[node];
	parent = hierarchy->edges->edges[forest->edge[node]].parent;
	return parent >= 0 ? hierarchy->renumbered[parent] : MISSING_NODE;
}

bool
hierarchy_missing_parent(const Hierarchy *hierarchy, int32 node, TextCast *cast, Datum *id)
{
	return hierarchy->shape->path == NULL &&
		   cast_if_it_fits(cast, edges_parent_text(hierarchy->edges, hierarchy->forest->edge[node]),
						   id);
}

bool
hierarchy_parent_id(const Hierarchy *hierarchy, int32 node, Datum *id)
{
	int32 parent = hierarchy_named_parent(hierarchy, node);

	/* This cast leaves out any domain, whose checks a missing parent need not meet. */
	if (parent == MISSING_NODE)
		return hierarchy_missing_parent(hierarchy, node, hierarchy->ids->cast, id);
	if (parent != NO_NODE)
		*id = hierarchy_id(hierarchy, parent);
	return parent != NO_NODE;
}

int32
hierarchy_find(const Hierarchy *hierarchy, Datum id)
{
	return ids_find(hierarchy->ids, id);
}

void
hierarchy_details(const Hierarchy *hierarchy, int32 node, Datum *values, bool *nulls)
{
	int32 row = ids_first_row(hierarchy->ids, hierarchy->forest->read_as[node]);

	key_decode(hierarchy->details->layout, key_at(hierarchy->details, row).words, values, nulls);
}

const Attachment *
hierarchy_attachment(const Hierarchy *hierarchy, const Measure *measure)
{
	ListCell *cell;

	foreach (cell, hierarchy->attachments)
		if (((Attachment *) lfirst(cell))->measure == measure)
			return lfirst(cell);
	elog(ERROR, "the hierarchy was not read for this measure");
}

Datum
hierarchy_weight(const Hierarchy *hierarchy, const Measure *measure, int32 node, int nth)
{
	return hierarchy_attachment(hierarchy, measure)
		->weights[forest_parent_edge(hierarchy->forest, node, nth)];
}

int
hierarchy_linked_nodes(const Hierarchy *hierarchy, const Measure *measure, const Datum *links,
					   const bool *nulls, const int32 **nodes)
{
	Linker *linker = hierarchy_attachment(hierarchy, measure)->linker;
	Fact fact;

	linker_add_row(linker, 0, links, nulls);
	linker_resolve(linker, &fact, 1);
	*nodes = fact.nodes;
	return fact.node_count;
}

void
hierarchy_mark_reached(const Hierarchy *hierarchy, const int32 *from, const int32 *to, int stride,
					   int32 steps, bool *marked)
{
	const Forest *forest = hierarchy->forest;
	Buckets leaving = buckets_fill(forest->count, from, stride, steps);
	int32 *queue = new_array(int32, forest->count);
	int32 queued = 0;

	for (int32 node = 0; node < forest->count; node++)
		if (marked[node])
			queue[queued++] = forest->read_as[node];
	for (int32 position = 0; position < queued; position++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int32 i = leaving.start[queue[position]]; i < leaving.start[queue[position] + 1]; i++)
		{
			int32 next = to[(Size) leaving.items[i] * stride];

			if (next < 0 || marked[hierarchy->renumbered[next]])
				continue;
			marked[hierarchy->renumbered[next]] = true;
			queue[queued++] = next;
		}
	}
	buckets_free(leaving);
	pfree(queue);
}

Moment
hierarchy_next_change(const Hierarchy *hierarchy)
{
	return hierarchy->history ? hierarchy->history->next_change : OPEN_END;
}
