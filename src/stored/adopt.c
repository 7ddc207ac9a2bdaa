/* Records a hierarchy's restored tables and views as its own, and tells its columns from users'. */
#include "postgres.h"

#include "catalog/pg_class_d.h"
#include "commands/comment.h"
#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "registry/created_column.h"
#include "registry/created_relation.h"
#include "registry/recognise.h"
#include "stored/adopt.h"
#include "stored/incremental/measures/state_table.h"
#include "stored/measure_table.h"
#include "stored/stored_tables.h"

/* We comment on every column, so one without a comment is a user's even if its name is wanted. */
static List *
own_columns(Oid relid, const List *wanted, int fixed)
{
	List *recognised = recognised_columns(relid);
	List *names = NIL;
	ListCell *cell;

	foreach (cell, wanted)
	{
		const char *name = ((OwnedColumn *) lfirst(cell))->name;
		AttrNumber number = get_attnum(relid, name);

		if (foreach_current_index(cell) < fixed ||
			(number > 0 && GetComment(relid, RelationRelationId, number) != NULL))
			names = lappend(names, pstrdup(name));
	}
	foreach (cell, recognised)
		names = append_unique_string(names, lfirst(cell));
	return names;
}

static void
adopt_table(const StoredObject *object, const char *schema, const char *name, const List *wanted,
			int fixed)
{
	Oid relid = created_relation_adopt(object, schema, name);

	if (!OidIsValid(relid))
		return;
	created_columns_record_names(object, relid, own_columns(relid, wanted, fixed));
	created_relation_adopt(object, schema, state_table_name(&(StoredTable){.relid = relid}));
}

void
adopt_hierarchy_relations(const StoredHierarchy *stored)
{
	const StoredObject *object = stored->object;

	adopt_table(object, object->schema_name, stored_relation_name(stored, "node"),
				node_table_columns(stored), NODE_COLUMN_FIRST_LEVEL);
	adopt_table(object, object->schema_name, stored_relation_name(stored, "summary"),
				measure_table_columns(stored, NULL), SUMMARY_COLUMN_FIRST_GROUP);
	created_relation_adopt(object, object->schema_name, stored_relation_name(stored, "ancestry"));
	created_relation_adopt(object, object->schema_name, stored_relation_name(stored, "report"));
}

void
adopt_target_relations(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	adopt_table(stored->object, measure->target_schema, measure->target_name,
				measure_table_columns(stored, measure), SUMMARY_COLUMN_FIRST_GROUP);
	created_relation_adopt(stored->object, measure->target_schema,
						   measure_view_name(stored, measure, "report"));
}
