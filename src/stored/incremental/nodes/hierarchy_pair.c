/* Reads two versions of a hierarchy with the one loader, and matches their nodes by id. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "pg/attempt.h"
#include "stored/incremental/nodes/hierarchy_pair.h"

typedef struct PairReader
{
	const Shape *const *shapes;
	List *const *measures;
	List *details;
	HierarchyPair *pair;
} PairReader;

static void
read_versions(void *argument)
{
	const PairReader *reader = argument;

	for (Version version = 0; version < VERSIONS; version++)
		reader->pair->versions[version] =
			hierarchy_read(reader->shapes[version], reader->measures[version],
						   version == VERSION_NOW ? reader->details : NIL);
}

HierarchyPair *
hierarchy_pair_read(const Shape *const shapes[VERSIONS], List *const measures[VERSIONS],
					List *details)
{
	HierarchyPair *pair = palloc(sizeof(HierarchyPair));

	if (attempt(read_versions, &(PairReader){shapes, measures, details, pair}) != NULL)
		return NULL;
	for (Version version = 0; version < VERSIONS; version++)
	{
		const Hierarchy *own = pair->versions[version];
		int32 *twins = new_array(int32, own->forest->count);

		for (int32 node = 0; node < own->forest->count; node++)
		{
			CHECK_FOR_INTERRUPTS();
			twins[node] =
				hierarchy_find(pair->versions[other_version(version)], hierarchy_id(own, node));
		}
		pair->twins[version] = twins;
	}
	return pair;
}

HierarchyPair *
hierarchy_pair_of_one(const Hierarchy *hierarchy)
{
	HierarchyPair *pair = palloc0(sizeof(HierarchyPair));

	pair->versions[VERSION_BEFORE] = pair->versions[VERSION_NOW] = hierarchy;
	return pair;
}

bool
node_is_recast(const HierarchyPair *pair, Version version, int32 node)
{
	const Hierarchy *own = pair->versions[version];
	const Hierarchy *other = pair->versions[other_version(version)];
	const KeyPart *id = own->ids->in_preorder.layout->parts;
	int32 twin = node_twin(pair, version, node);

	if (own == other)
		return false;
	return twin == NO_NODE ||
		   own->forest->flags[node].on_loop != other->forest->flags[twin].on_loop ||
		   !datum_image_eq(hierarchy_id(own, node), hierarchy_id(other, twin), id->by_value,
						   id->length);
}

bool
node_keeps_parent(const HierarchyPair *pair, Version version, int32 node)
{
	int32 twin = node_twin(pair, version, node);
	int32 parent = pair->versions[version]->forest->parent[node];
	int32 other_parent;

	if (twin == NO_NODE)
		return false;
	other_parent = pair->versions[other_version(version)]->forest->parent[twin];
	return parent == NO_NODE
			   ? other_parent == NO_NODE
			   : other_parent != NO_NODE && other_parent == node_twin(pair, version, parent);
}

RowStore *
hierarchy_offer_ids(Changes *changes, const Hierarchy *hierarchy)
{
	const SqlExpr *id = &hierarchy->shape->shown_id;
	TupleDesc column = CreateTemplateTupleDesc(1);
	RowStore *rows;

	TupleDescInitEntry(column, 1, "id", getBaseType(id->type), -1, 0);
	TupleDescInitEntryCollation(column, 1, id->collation);
	rows = changes_new_rows(changes, column);
	for (int32 node = 0; node < hierarchy->forest->count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		rowstore_add(rows, &(Datum){hierarchy_id(hierarchy, node)}, &(bool){false});
	}
	changes_offer(changes, rows);
	return rows;
}
