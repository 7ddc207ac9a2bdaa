/* The kinds of stored object. */
#include "postgres.h"

#include "utils/builtins.h"

#include "registry/stored_object.h"

static const KindInfo kinds[] = {
	[KIND_HIERARCHY] = {"hierarchy", "create_hierarchy", "refresh", .switches_role = true},
	[KIND_DEFINITION] = {"definition", "import_definition", "run_definition",
						 .takes_variables = true},
	[KIND_PIPELINE] = {"pipeline", "create_pipeline", "run_pipeline"},
	[KIND_ANY] = {"hierarchy, definition or pipeline"},
};

const KindInfo *
kind_info(ObjectKind kind)
{
	Assert(kind < lengthof(kinds));
	return &kinds[kind];
}

const char *
kind_name(ObjectKind kind)
{
	return kind_info(kind)->name;
}

ObjectKind
kind_by_name(const char *name)
{
	ObjectKind kind = 0;

	while (kind < KIND_ANY && strcmp(name, kinds[kind].name) != 0)
		kind++;
	return kind;
}

char *
object_qualified_name(const StoredObject *object)
{
	return quote_qualified_identifier(object->schema_name, object->object_name);
}
