/*
 * Finds the region of a hierarchy of paths, by one index on their keys.
 *
 * The nodes above a path are its prefixes, and those below it are a range of the index. The region
 * has the changed paths, the branches of those that pass something down, and the prefixes of all
 * these. It also has a witness for a prefix that may have lost its last child: some row below it,
 * which shows that it is no leaf and, if it is an added node, that it is a node at all.
 */
#include "postgres.h"

#include "argument/keytype.h"
#include "hierarchy/key_walk.h"
#include "stored/incremental/changes/index_need.h"
#include "stored/incremental/nodes/derived_nodes.h"
#include "stored/incremental/nodes/linked_shape.h"
#include "stored/incremental/nodes/path_doubts.h"
#include "stored/incremental/nodes/path_set.h"
#include "stored/incremental/nodes/region_finder.h"
#include "stored/incremental/nodes/restated_nodes.h"
#include "stored/incremental/nodes/stored_nodes.h"

#define ALL_ROWS "ALL"

/* Gets the path of a row below an entry. */
typedef void (*BelowHandler)(PathSet *paths, PathEntry *above, Datum key);

typedef struct BelowReader
{
	PathSet *paths;
	BelowHandler handler;
	int64 limit;
} BelowReader;

static bool
adds_parents(const Shape *shape)
{
	return shape->missing_parents == MISSING_PARENTS_ADD;
}

/* The upper bound of a range raises the separator's last byte, which must allow for that. */
static const char *
path_obstacle(const RegionFinder *finder, List **missing_indexes)
{
	const Shape *shape = finder->shape;
	KeyLookup below = nodes_below_path(shape);
	KeyLookup by_id = nodes_by_id(shape);

	if (shape->spec.several_parents || !layout_for_keys(below.key, false)->bytewise ||
		strchr(shape->path_form->separator, 0xFF) != NULL)
		return NO_INDEX_AROUND_NODES;
	if (plan_hides_added_nodes(finder->plan))
		return ADDED_NODE_IS_HIDDEN;
	return lookups_obstacle(shape->id_is_path ? list_make1(&below) : list_make2(&below, &by_id),
							missing_indexes);
}

static void
take_row_below(TupleTableSlot *row, void *argument)
{
	const BelowReader *reader = argument;

	if (list_length(reader->paths->entries) <= reader->limit)
		reader->handler(reader->paths,
						list_nth(reader->paths->entries, DatumGetInt32(row->tts_values[0])),
						row->tts_values[1]);
}

/* Reads the first rows below each entry, up to `count`, which is SQL. False if that is too many. */
static bool
read_below(const RegionFinder *finder, PathSet *paths, const List *entries, const char *count,
		   BelowHandler handler)
{
	KeyLookup below = nodes_below_path(finder->shape);
	BelowReader reader = {paths, handler, finder->limit};
	int64 limit = finder->changes->limit;

	if (entries == NIL)
		return true;
	return query_read(
			   psprintf("SELECT hierroll_number, hierroll_found.* FROM %s, LATERAL "
						"(SELECT %s FROM %s WHERE %s ORDER BY 1 USING OPERATOR(pg_catalog.~<~) "
						"LIMIT %s) hierroll_found LIMIT " INT64_FORMAT,
						path_set_offer(paths, entries)->name, expression_list_sql(below.key),
						below.scope->from,
						key_lookup_condition(&below, list_make2("hierroll_low", "hierroll_high")),
						count, limit + 1),
			   &finder->changes->inputs, "finding the nodes concerned", take_row_below,
			   &reader) <= limit &&
		   list_length(paths->entries) <= finder->limit;
}

static void
take_descendant(PathSet *paths, PathEntry *above, Datum key)
{
	path_set_add(paths, key);
}

static void
take_child(PathSet *paths, PathEntry *above, Datum key)
{
	if (path_set_find_parent(paths, key) != above)
		return;
	path_set_add(paths, key);
	above->has_witness = true;
}

/* A changed path is in the region anyway, with a row that it had before if it has one. */
static void
take_unchanged_row(PathSet *paths, PathEntry *above, Datum key)
{
	const PathEntry *known = above->has_witness ? NULL : path_set_find(paths, key);

	if (above->has_witness || (known != NULL && path_has_changed(known)))
		return;
	path_set_add(paths, key);
	above->has_witness = true;
}

static bool
add_witnesses(const RegionFinder *finder, PathSet *paths, const List *entries)
{
	return read_below(finder, paths, entries, "hierroll_added_below OPERATOR(pg_catalog.+) 1",
					  take_unchanged_row);
}

static List *
parents_of_changed(const PathSet *paths, bool only_of_lost)
{
	bool *is_listed = new_zeroed_array(bool, list_length(paths->entries) + 1);
	List *parents = NIL;
	ListCell *cell;

	foreach (cell, paths->entries)
	{
		const PathEntry *entry = lfirst(cell);

		if (entry->parent == NULL || is_listed[entry->parent->number] || !path_has_changed(entry) ||
			(only_of_lost && entry->added > 0))
			continue;
		is_listed[entry->parent->number] = true;
		parents = lappend(parents, entry->parent);
	}
	return parents;
}

/* The first row below a path is a child's, unless it is an orphan's. */
static bool
add_one_child_each(const RegionFinder *finder, PathSet *paths, const List *parents)
{
	List *without = NIL;
	ListCell *cell;

	if (!read_below(finder, paths, parents, "1", take_child))
		return false;
	foreach (cell, parents)
		if (!((PathEntry *) lfirst(cell))->has_witness)
			without = lappend(without, lfirst(cell));
	return read_below(finder, paths, without, ALL_ROWS, take_child);
}

static void
add_stored_tops(const RegionFinder *finder, PathSet *paths)
{
	const Shape *shape = finder->shape;
	KeyLookup by_id = nodes_by_id(shape);
	const char *keys = stored_keys_sql(finder->plan, IS_STORED_TOP);

	path_set_add_query(
		paths, shape->id_is_path
				   ? keys
				   : key_lookup_each(&by_id, shape->path_form->key->sql, psprintf("(%s)", keys)));
}

static bool
add_neighbours(const RegionFinder *finder, PathSet *paths, RegionExtras extras)
{
	if (adds_parents(finder->shape))
		return add_witnesses(finder, paths, list_copy(paths->entries));
	if (extras == REGION_PLAIN)
		return add_one_child_each(finder, paths, parents_of_changed(paths, true));
	if (extras == REGION_ALL_SIBLINGS)
		add_stored_tops(finder, paths);
	return read_below(finder, paths, parents_of_changed(paths, false), ALL_ROWS, take_child);
}

static bool
plan_has_weights(const RefreshPlan *plan)
{
	ListCell *cell;

	foreach (cell, plan->series)
		if (((Series *) lfirst(cell))->measure->weight != NULL)
			return true;
	return false;
}

/*
 * A node that would otherwise be added passes nothing new down when its rows come or go, but for a
 * label or a weight. The empty path is never added.
 */
static bool
passes_down(const RegionFinder *finder, const PathEntry *entry)
{
	return !adds_parents(finder->shape) || finder->plan->stored->label_text != NULL ||
		   plan_has_weights(finder->plan) || VARSIZE(entry->key) == VARHDRSZ;
}

/* A node that loses its rows is spelled by all the rows below it. */
static bool
add_branches(const RegionFinder *finder, PathSet *paths, const RowStore *restated)
{
	List *entries =
		path_set_add_query(paths, psprintf("SELECT hierroll_path FROM %s", restated->name));
	List *tops = NIL;
	ListCell *cell;

	foreach (cell, entries)
	{
		PathEntry *entry = lfirst(cell);

		entry->needs_branch =
			passes_down(finder, entry) || (entry->removed > 0 && ids_are_spelled(finder->shape));
	}
	foreach (cell, paths->entries)
	{
		PathEntry *entry = lfirst(cell);

		if (entry->parent != NULL && entry->parent->needs_branch)
			entry->needs_branch = true;
		else if (entry->needs_branch)
			tops = lappend(tops, entry);
	}
	return read_below(finder, paths, tops, ALL_ROWS, take_descendant);
}

/* Where the id is not the path, a row elsewhere may have the id too. */
static char *
region_rows_sql(const RegionFinder *finder, const RowStore *keys, bool is_sample)
{
	const Shape *shape = finder->shape;
	const char *columns = row_versions_columns(finder->nodes);
	const char *id = walk_key_sql(shape, shape->id);
	KeyLookup by_id = nodes_by_id(shape);

	if (shape->id_is_path)
		return path_rows_sql(shape, keys, columns, is_sample);
	return key_lookup_each(
		&by_id, columns,
		psprintf("(%s UNION SELECT %s FROM %s %s%s)", path_rows_sql(shape, keys, id, false), id,
				 finder->nodes->rows->name, shape->nodes->alias, where_clause(shape->node_filter)));
}

/* A sample of each path's rows will do where nothing but the path is taken from them. */
static Region
region_of_paths(const RegionFinder *finder, const PathSet *paths, bool is_sample)
{
	const RowStore *keys = path_set_offer(paths, paths->entries);
	RowVersions nodes =
		row_versions_read(finder->changes, finder->nodes, region_rows_sql(finder, keys, is_sample));
	Region region = region_of_rows(finder, keys, nodes, nodes);

	if (region.obstacle == NULL)
		region.obstacle = path_region_doubt(finder->plan, finder->changes, &region);
	return region;
}

static Region
find_by_paths(const RegionFinder *finder, RegionExtras extras)
{
	PathSet *paths = path_set_create(finder->shape, finder->changes, finder->nodes);
	const RowStore *restated = restated_nodes_find(finder->plan, finder->changes, finder->nodes);
	Region region;

	if (!add_neighbours(finder, paths, extras) || !add_branches(finder, paths, restated))
		return (Region){TOO_MANY_NODES};
	region = region_of_paths(finder, paths, nodes_are_just_paths(finder->plan));
	region.restated = restated;
	return region;
}

static Region
add_linked_paths(const RegionFinder *finder, Region region, const List *linked)
{
	const Shape *shape = finder->shape;
	PathSet *paths = path_set_create(shape, finder->changes, finder->nodes);
	List *entries;
	bool is_sample = true;
	ListCell *cell;

	foreach (cell, linked)
		is_sample &= measure_needs_only_ids(shape, ((LinkedRows *) lfirst(cell))->measure);
	path_set_add_query(paths, psprintf("SELECT hierroll_path FROM %s", region.keys->name));
	entries = path_set_add_query(
		paths, psprintf("SELECT DISTINCT * FROM (%s) linked",
						linked_keys_sql(finder, linked, shape->path_form->key->sql)));
	if (adds_parents(shape) && !add_witnesses(finder, paths, entries))
		return (Region){TOO_MANY_NODES};
	return region_of_paths(finder, paths, is_sample);
}

const RegionWay path_way = {path_obstacle, find_by_paths, add_linked_paths};
