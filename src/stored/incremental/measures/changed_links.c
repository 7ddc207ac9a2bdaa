/*
 * A node has moved, for a measure, if it or any node above it has other parents or weights in the
 * other version, or is recast. A link's value has changed if it leads to such a node, or to a node
 * in one version only.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"

#include "stored/incremental/measures/changed_links.h"

typedef struct VersionComparison
{
	const HierarchyPair *pair;
	const Measure *measure;
	Version version; /* whose nodes are being looked at */
	int32 *marks;	 /* by node of the other version, for comparing two sets of nodes */
	int32 last_mark;
} VersionComparison;

static bool
has_same_weight(const VersionComparison *comparison, int32 node, int nth, int32 twin, int twin_nth)
{
	const Hierarchy *const *versions = comparison->pair->versions;
	const Measure *measure = comparison->measure;

	return measure->weight == NULL ||
		   datum_image_eq(hierarchy_weight(versions[comparison->version], measure, node, nth),
						  hierarchy_weight(versions[other_version(comparison->version)], measure,
										   twin, twin_nth),
						  false, -1);
}

/* The marks give the place of each of the twin's parents, above any earlier mark. */
static bool
keeps_edges(VersionComparison *comparison, int32 node)
{
	const HierarchyPair *pair = comparison->pair;
	Version version = comparison->version;
	int32 twin = node_twin(pair, version, node);
	int32 first_mark = comparison->last_mark + 1;
	const int32 *parents;
	const int32 *twin_parents;
	int count = forest_parents(pair->versions[version]->forest, node, &parents);

	if (forest_parents(pair->versions[other_version(version)]->forest, twin, &twin_parents) !=
		count)
		return false;
	for (int nth = 0; nth < count; nth++)
		comparison->marks[twin_parents[nth]] = ++comparison->last_mark;
	for (int nth = 0; nth < count; nth++)
	{
		int32 parent = node_twin(pair, version, parents[nth]);

		if (parent == NO_NODE || comparison->marks[parent] < first_mark ||
			!has_same_weight(comparison, node, nth, twin, comparison->marks[parent] - first_mark))
			return false;
	}
	return true;
}

static bool *
find_moved_nodes(VersionComparison *comparison)
{
	const Forest *forest = comparison->pair->versions[comparison->version]->forest;
	int32 *by_rank = forest_by_rank(forest);
	bool *moved = new_array(bool, forest->count);

	for (int32 rank = 0; rank < forest->count; rank++)
	{
		int32 node = by_rank[rank];
		const int32 *parents;

		CHECK_FOR_INTERRUPTS();
		moved[node] = node_is_recast(comparison->pair, comparison->version, node) ||
					  !keeps_edges(comparison, node);
		for (int nth = forest_parents(forest, node, &parents); nth-- > 0;)
			moved[node] |= moved[parents[nth]];
	}
	pfree(by_rank);
	return moved;
}

static const LinkIndex *
link_index_of(const VersionComparison *comparison, Version version, int link)
{
	const Attachment *attachment =
		hierarchy_attachment(comparison->pair->versions[version], comparison->measure);

	return link < attachment->linker->link_count ? attachment->linker->links[link].index
												 : attachment->other_linker->links->index;
}

/* Adds the changed ones among this version's values. Returns whether there were any. */
static bool
add_changed_keys(VersionComparison *comparison, const bool *moved, int link, KeyMap *changed)
{
	const LinkIndex *own = link_index_of(comparison, comparison->version, link);
	const LinkIndex *other = link_index_of(comparison, other_version(comparison->version), link);
	const KeyList *keys = &own->map->keys;
	int32 *found = new_array(int32, keys->count);
	int32 *found_in_other = new_array(int32, keys->count);
	KeyList kept;

	key_list_init(&kept, keys->layout);
	keymap_lookup(own->map, keys, found);
	keymap_lookup(other->map, keys, found_in_other);
	for (Size key = 0; key < keys->count; key++)
	{
		int32 mark = ++comparison->last_mark;
		bool has_changed = false;
		const int32 *nodes;

		CHECK_FOR_INTERRUPTS();
		for (int32 i = link_index_nodes(other, &found_in_other[key], &nodes); i-- > 0;)
			comparison->marks[nodes[i]] = mark;
		for (int32 i = link_index_nodes(own, &found[key], &nodes); i-- > 0 && !has_changed;)
			has_changed =
				moved[nodes[i]] ||
				comparison->marks[node_twin(comparison->pair, comparison->version, nodes[i])] !=
					mark;
		if (has_changed)
			key_list_add(&kept, key_at(keys, key));
	}
	keymap_intern(changed, &kept, found);
	return kept.count > 0;
}

static RowStore *
keys_as_rows(Changes *changes, const KeyList *keys)
{
	int parts = keys->layout->count;
	TupleDesc columns = CreateTemplateTupleDesc(parts);
	Datum *values = new_array(Datum, parts);
	bool *nulls = new_array(bool, parts);
	RowStore *rows;

	for (int i = 0; i < parts; i++)
		TupleDescInitEntry(columns, i + 1, psprintf("c%d", i), keys->layout->parts[i].type, -1, 0);
	rows = changes_new_rows(changes, columns);
	for (Size key = 0; key < keys->count; key++)
	{
		CHECK_FOR_INTERRUPTS();
		key_decode(keys->layout, key_at(keys, key).words, values, nulls);
		rowstore_add(rows, values, nulls);
	}
	changes_offer(changes, rows);
	return rows;
}

ChangedLinks
changed_links_find(Changes *changes, const HierarchyPair *pair, const Measure *measure)
{
	int links = list_length(measure->links) + (measure->other_side != NULL);
	KeyMap **changed = new_array(KeyMap *, links);
	ChangedLinks result = {.are_all_new = true};

	for (Version version = 0; version < VERSIONS; version++)
	{
		VersionComparison comparison = {
			pair, measure, version,
			new_zeroed_array(int32, pair->versions[other_version(version)]->forest->count)};
		const bool *moved = find_moved_nodes(&comparison);

		result.has_moved_nodes |= memchr(moved, 1, pair->versions[version]->forest->count) != NULL;
		for (int link = 0; link < links; link++)
		{
			if (version == 0)
				changed[link] =
					keymap_create(link_index_of(&comparison, version, link)->map->keys.layout);
			if (add_changed_keys(&comparison, moved, link, changed[link]) &&
				version == VERSION_BEFORE)
				result.are_all_new = false;
		}
	}
	for (int link = 0; link < links; link++)
	{
		result.keys = lappend(result.keys, keys_as_rows(changes, &changed[link]->keys));
		result.count += changed[link]->keys.count;
	}
	return result;
}
