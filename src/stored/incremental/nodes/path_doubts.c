/*
 * A node is spelled by the best of its rows, or of those below it, and a region has just some of
 * them. But the node table has the best that there was. If the region gives that spelling in both
 * versions, no row that it lacks has a better one.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "argument/key_sql.h"
#include "stored/incremental/nodes/hierarchy_pair.h"
#include "stored/incremental/nodes/path_doubts.h"
#include "stored/incremental/nodes/stored_nodes.h"

static bool
is_spelled_as_stored(const RefreshPlan *plan, Changes *changes, const Hierarchy *before)
{
	const RowStore *ids = hierarchy_offer_ids(changes, before);

	return query_count(psprintf("SELECT FROM %s ids, LATERAL (%s) found", ids->name,
								stored_node_query(plan, "", "ids.id")),
					   &changes->inputs) == before->forest->count;
}

/* Twins are matched by their spelling, so a node that is spelled otherwise has none. */
static bool
keeps_spellings(const HierarchyPair *pair)
{
	const Hierarchy *now = pair->versions[VERSION_NOW];
	const KeyList *keys = &now->ids->by_key->keys;
	int32 *earlier = new_array(int32, keys->count);

	keymap_lookup(pair->versions[VERSION_BEFORE]->ids->by_key, keys, earlier);
	for (Size i = 0; i < keys->count; i++)
		if (earlier[i] != NO_KEY && node_twin(pair, VERSION_BEFORE, earlier[i]) == NO_NODE)
			return false;
	return true;
}

/* Such a node has children under each of its paths. */
static bool
has_node_with_two_paths(const Shape *shape, const Changes *changes)
{
	return query_count(psprintf("SELECT FROM %s%s GROUP BY %s HAVING "
								"pg_catalog.count(DISTINCT %s) OPERATOR(pg_catalog.>) 1",
								shape->nodes->from, where_clause(shape->node_filter),
								collated_key_sql(shape->id), shape->path_form->key->sql),
					   &changes->inputs) > 0;
}

const char *
path_region_doubt(const RefreshPlan *plan, Changes *changes, const Region *region)
{
	const Shape *shape = plan->stored->shape;
	const HierarchyPair *pair;

	for (Version version = 0; version < VERSIONS && !shape->id_is_path; version++)
		if (has_node_with_two_paths(region->shapes[version], changes))
			return "a node has several paths";
	if (!ids_are_spelled(shape))
		return NULL;
	pair = hierarchy_pair_read(region->shapes, (List *[]){NIL, NIL}, NIL);
	if (pair == NULL)
		return NODES_ARE_REFUSED;
	if (!keeps_spellings(pair) ||
		!is_spelled_as_stored(plan, changes, pair->versions[VERSION_BEFORE]))
		return "a path near the changed nodes is spelled in several ways";
	return NULL;
}
