/* Compares a hierarchy's tables and views with its definition, and locks out nobody. */
#include "postgres.h"

#include "registry/created_column.h"
#include "registry/created_relation.h"
#include "registry/give_way.h"
#include "stored/intact.h"
#include "stored/measure_table.h"
#include "stored/stored_tables.h"

bool
node_table_is_intact(const StoredHierarchy *stored)
{
	const StoredObject *object = stored->object;
	const char *name = stored_relation_name(stored, "node");
	Oid relid = node_table_if_any(stored);
	List *later = node_table_wanted_later_columns(stored);

	return OidIsValid(relid) &&
		   list_length(given_way_columns(object, relid, later)) == list_length(later) &&
		   created_table_is_intact(object, object->schema_name, name,
								   list_concat(node_table_columns(stored), later));
}

bool
measure_table_is_intact(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	TableName table = measure_table_name(stored, measure);

	return created_table_is_intact(stored->object, table.schema, table.name,
								   measure_table_columns(stored, measure));
}

bool
target_view_is_intact(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	return created_view_is_intact(stored->object, measure->target_schema,
								  measure_view_name(stored, measure, "report"));
}

bool
views_are_intact(const StoredHierarchy *stored)
{
	const StoredObject *object = stored->object;
	ListCell *cell;

	foreach (cell, one_for_each_target(stored->measures))
		if (!target_view_is_intact(stored, lfirst(cell)))
			return false;
	return created_view_is_intact(object, object->schema_name,
								  stored_relation_name(stored, "ancestry")) &&
		   created_view_is_intact(object, object->schema_name,
								  stored_relation_name(stored, "report"));
}
