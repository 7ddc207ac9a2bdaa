/* Reads a hierarchy: one query for the nodes, and one for the edges if they have a table. */
#include "postgres.h"

#include "miscadmin.h"

#include "argument/keytype.h"
#include "hierarchy/added_parents.h"
#include "hierarchy/dated_edges.h"
#include "hierarchy/distinct_rows.h"
#include "hierarchy/edge_weights.h"
#include "hierarchy/history.h"
#include "hierarchy/load.h"
#include "hierarchy/path_nodes.h"
#include "hierarchy/sibling_order.h"

/* One link_to, shared by all the links that have it. */
typedef struct LinkTarget
{
	const List *key;
	const KeyLayout *layout;
	KeyColumn *column; /* NULL if it is the id */
	bool finds_rows;   /* since a value holds only as long as its row; see timeline_anchor_rows */
	LinkIndex *index;
} LinkTarget;

typedef struct Loader
{
	Hierarchy *hierarchy;
	List **problems;
	KeyTable nodes;
	KeyTable edges;
	EdgeSource source;
	SiblingOrder *order; /* NULL without order_by */
	List *targets;
	List *weights;		  /* for each measure, a KeyColumn or NULL */
	Timeline *unweighted; /* which all measures without a weight share */
} Loader;

static LinkTarget *
add_target(Loader *loader, const List *key, const KeyLayout *layout)
{
	LinkTarget *target = palloc0(sizeof(LinkTarget));

	target->key = key;
	target->layout = layout;
	loader->targets = lappend(loader->targets, target);
	return target;
}

static LinkTarget *
find_target(Loader *loader, const Measure *measure, const List *key)
{
	bool finds_rows =
		climbs_history(measure->timing) && shape_has_dated_nodes(loader->hierarchy->shape);
	const KeyLayout *layout = layout_for_keys(key, false);
	LinkTarget *target;
	ListCell *cell;

	foreach (cell, loader->targets)
	{
		target = lfirst(cell);
		if (layouts_are_alike(target->layout, layout) && same_expressions(target->key, key) &&
			(target->column == NULL || target->finds_rows == finds_rows))
			return target;
	}
	target = add_target(loader, key, layout);
	target->column = key_table_add(&loader->nodes, key, layout);
	target->finds_rows = finds_rows;
	return target;
}

/* Those of the links, and then that of any counterparty. */
static List *
find_targets(Loader *loader, const Measure *measure)
{
	List *keys = measure->link_to;
	List *targets = NIL;
	ListCell *cell;

	if (measure->other_side != NULL)
		keys = list_concat_copy(keys, measure->other_side->link_to);
	foreach (cell, keys)
		targets = lappend(targets, find_target(loader, measure, lfirst(cell)));
	return targets;
}

static KeyColumn *
select_compared_id(Loader *loader, const List *id)
{
	if (shape_compares_as_id(loader->hierarchy->shape, id))
		return NULL;
	return key_table_add(&loader->nodes, id, layout_for_keys(id, false));
}

static void
select_columns(Loader *loader, List *measures, List *details)
{
	Hierarchy *hierarchy = loader->hierarchy;
	const Shape *shape = hierarchy->shape;
	KeyTable *edge_rows = shape->edges ? &loader->edges : &loader->nodes;
	const List *parent = shape->path ? list_make1(shape->path) : shape->parent;
	ListCell *cell;

	hierarchy->ids = ids_select(shape, &loader->nodes);
	add_target(loader, shape->id, hierarchy->ids->column->keys.layout);
	loader->source = (EdgeSource){.ids = hierarchy->ids, .problems = loader->problems};
	if (shape->edges != NULL)
	{
		loader->source.children =
			key_table_add(edge_rows, shape->edge_child, layout_for_keys(shape->edge_child, false));
		loader->source.ids_as_child = select_compared_id(loader, shape->id_as_child);
	}
	if (shape->path == NULL)
		loader->source.ids_as_parent = select_compared_id(loader, shape->id_as_parent);
	if (!shape->id_is_path)
		loader->source.parents = key_table_add(edge_rows, parent, layout_for_keys(parent, false));
	if (shape->validity != NULL)
		hierarchy->history = loader->source.history = history_select(shape->validity, edge_rows);

	foreach (cell, measures)
	{
		const Measure *measure = lfirst(cell);
		const List *weight = list_make1(measure->weight);

		find_targets(loader, measure);
		loader->source.is_weighted |= measure->weight != NULL;
		loader->weights = lappend(
			loader->weights,
			measure->weight ? key_table_add(edge_rows, weight, layout_for_values(weight)) : NULL);
	}
	if (details != NIL)
		hierarchy->details =
			&key_table_add(&loader->nodes, details, layout_for_values(details))->keys;
	if (shape->order_by != NULL)
		loader->order = sibling_order_select(shape, &loader->nodes);
}

static void
report_pathless_row(const Loader *loader)
{
	const Shape *shape = loader->hierarchy->shape;
	bool is_string = shape->path_form->kind == PATH_STRING;

	report_problem(loader->problems,
				   (Problem){"null id", NULL,
							 psprintf("A row of \"%s\" has %s in %s.", shape->nodes->name,
									  is_string ? "NULL" : "no filled level", shape->spec.id)},
				   ERRCODE_NULL_VALUE_NOT_ALLOWED,
				   "invalid argument \"path_to_root\": a row has no path",
				   "Give those rows a path, as with coalesce, or leave them out with node_filter.");
}

static void
check_no_null_ids(const Loader *loader)
{
	const Shape *shape = loader->hierarchy->shape;
	Size count = loader->hierarchy->ids->column->null_count;

	for (Size i = 0; i < count; i++)
		if (shape->id_is_path)
			report_pathless_row(loader);
		else
			report_problem(loader->problems,
						   (Problem){"null id", NULL,
									 psprintf("A row of \"%s\" has NULL in %s.", shape->nodes->name,
											  shape->spec.id)},
						   ERRCODE_NULL_VALUE_NOT_ALLOWED,
						   "invalid argument \"id\": a node's id is null",
						   "Give those rows an id, or leave them out with node_filter.");
}

static int
compare_ids(int32 a, int32 b, void *argument)
{
	const KeyList *keys = argument;

	return key_compare(keys->layout, key_at(keys, a), key_at(keys, b));
}

static LinkIndex *
index_rows(const Loader *loader, KeyColumn *column)
{
	const Hierarchy *hierarchy = loader->hierarchy;
	int32 *anchors = new_array(int32, loader->nodes.rows);
	LinkIndex *index;

	for (int32 row = 0; row < loader->nodes.rows; row++)
		anchors[row] =
			hierarchy->history->children[row] == NO_KEY ? NO_KEY : hierarchy->forest->count + row;
	index = link_index_create(column, anchors);
	pfree(anchors);
	return index;
}

static void
index_targets(Loader *loader, int32 *node_of_row)
{
	const Hierarchy *hierarchy = loader->hierarchy;
	ListCell *cell;

	ids_renumber(hierarchy->ids, hierarchy->renumbered, hierarchy->forest->read_as);

	/* The first target is the id, which has its index already. Only the others need the rows. */
	if (list_length(loader->targets) > 1)
		for (int32 row = 0; row < loader->nodes.rows; row++)
			if (node_of_row[row] != NO_KEY)
				node_of_row[row] = hierarchy->renumbered[node_of_row[row]];

	foreach (cell, loader->targets)
	{
		LinkTarget *target = lfirst(cell);

		if (target->finds_rows)
			target->index = index_rows(loader, target->column);
		else if (target->column != NULL)
			target->index = link_index_create(target->column, node_of_row);
		else
		{
			target->index = palloc0(sizeof(LinkIndex));
			target->index->map = hierarchy->ids->by_key;
		}
	}
}

static Timeline *
find_timeline(Loader *loader, const Measure *measure, const KeyColumn *weights)
{
	if (weights != NULL)
		return timeline_of_history(loader->hierarchy, measure->weight, weights);
	if (loader->unweighted == NULL)
		loader->unweighted = timeline_of_history(loader->hierarchy, NULL, NULL);
	return loader->unweighted;
}

static Attachment *
attach(Loader *loader, const Measure *measure, const KeyColumn *weights)
{
	Attachment *attachment = palloc0(sizeof(Attachment));
	Timeline *timeline =
		climbs_history(measure->timing) ? find_timeline(loader, measure, weights) : NULL;
	List *targets = find_targets(loader, measure);
	List *indexes = NIL;
	ListCell *cell;

	foreach (cell, targets)
	{
		const LinkTarget *target = lfirst(cell);

		indexes = lappend(indexes, target->index);
		if (target->finds_rows && timeline->anchor_count == loader->hierarchy->forest->count)
			timeline_anchor_rows(loader->hierarchy, timeline);
	}
	attachment->measure = measure;
	attachment->timeline = timeline;
	if (measure->other_side != NULL)
		attachment->other_linker = linker_create(list_make1(llast(indexes)), measure->other_side);
	attachment->linker =
		linker_create(list_truncate(indexes, list_length(measure->links)), measure);
	if (weights != NULL)
		attachment->weights = edge_weights(loader->hierarchy->edges, measure->weight, weights);
	return attachment;
}

static List *
weight_expressions(const List *measures)
{
	List *weights = NIL;
	ListCell *cell;

	foreach (cell, measures)
		if (((Measure *) lfirst(cell))->weight != NULL)
			weights = lappend(weights, ((Measure *) lfirst(cell))->weight);
	return weights;
}

/* These two read the tables, and return the node of each row of the nodes. */
static int32 *
read_by_id(Loader *loader, const List *measures)
{
	const Shape *shape = loader->hierarchy->shape;

	key_table_read(&loader->nodes, shape->nodes, shape->node_filter);
	check_no_null_ids(loader);
	if (shape->edges != NULL)
		key_table_read(&loader->edges, shape->edges, shape->edge_filter);
	if (shape->missing_parents == MISSING_PARENTS_ADD)
		add_missing_parents(&loader->source, &loader->nodes, weight_expressions(measures));
	return ids_assign(loader->hierarchy->ids);
}

static int32 *
read_by_path(Loader *loader, const List *measures, const List *details)
{
	const Hierarchy *hierarchy = loader->hierarchy;
	const Shape *shape = hierarchy->shape;
	int32 *node_of_row;

	key_table_read_distinct(&loader->nodes, shape->nodes, shape->node_filter, loader->order);
	node_of_row = path_nodes_assign(hierarchy->ids, &loader->nodes, weight_expressions(measures),
									hierarchy->details, &loader->source);
	check_no_null_ids(loader);
	check_attributes_agree(hierarchy->ids, node_of_row, details, hierarchy->details);
	return node_of_row;
}

Hierarchy *
load_hierarchy(const Shape *shape, List *measures, List *details, List **problems)
{
	Hierarchy *hierarchy = palloc0(sizeof(Hierarchy));
	Loader loader = {hierarchy, problems};
	int32 *node_of_row;
	int32 *renumbered;
	const SiblingSorter *sorter = NULL;

	hierarchy->shape = shape;
	select_columns(&loader, measures, details);
	loader.source.node_of_row = node_of_row = shape->id_is_path
												  ? read_by_path(&loader, measures, details)
												  : read_by_id(&loader, measures);
	hierarchy->edges = edges_create(&loader.source);
	if (shape_has_dated_nodes(shape))
	{
		history_choose_node_rows(hierarchy->history, hierarchy->ids);
		memcpy(node_of_row, hierarchy->history->current, loader.nodes.rows * sizeof(int32));
	}
	if (loader.order != NULL)
		sorter = sibling_order_begin(loader.order, node_of_row, hierarchy->ids);

	hierarchy->renumbered = renumbered = new_array(int32, ids_count(hierarchy->ids));
	hierarchy->forest =
		forest_build(ids_count(hierarchy->ids), hierarchy->edges->edges, hierarchy->edges->count,
					 compare_ids, &hierarchy->ids->by_key->keys, sorter, renumbered);
	if (loader.order != NULL)
		sibling_order_end(loader.order);
	index_targets(&loader, node_of_row);
	pfree(node_of_row);

	for (int i = 0; i < list_length(measures); i++)
		hierarchy->attachments =
			lappend(hierarchy->attachments,
					attach(&loader, list_nth(measures, i), list_nth(loader.weights, i)));
	return hierarchy;
}
