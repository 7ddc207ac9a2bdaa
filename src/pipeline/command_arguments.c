/* Reads the arguments that the procedures on a pipeline have in common. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/call.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pipeline/command_arguments.h"
#include "registry/object_settings.h"
#include "registry/owner.h"
#include "registry/source_table.h"

Pipeline *
open_pipeline(FunctionCallInfo fcinfo, const char *argument)
{
	return pipeline_load(object_open(required_text(fcinfo, argument), KIND_PIPELINE, true));
}

Pipeline *
open_pipeline_to_extend(FunctionCallInfo fcinfo, bool gives_expression)
{
	const StoredObject *object =
		object_open_to_extend(required_text(fcinfo, "pipeline"), KIND_PIPELINE);

	if (gives_expression)
		notice_other_settings(object, true);
	return pipeline_load(object);
}

/* Even parsing an expression can run code, such as a domain's check, so it is done as the owner. */
SavedRole
become_owner(const Pipeline *pipeline)
{
	SavedRole saved = role_switch(pipeline->object->owner);

	(void) owner_enter(pipeline->object); /* undone along with the role */
	return saved;
}

Oid
existing_table(const RangeVar *table)
{
	Oid relid = RangeVarGetRelid(table, AccessShareLock, true);

	if (!OidIsValid(relid))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("table %s does not exist",
				   quote_qualified_identifier(table->schemaname, table->relname)),
			errhint("An object is a table of the target schema. Its source has the same name in "
					"the source schema, unless source_object gives another. Put a name that has "
					"capitals in double quotes."));
	if (!relkind_is_table_or_view(get_rel_relkind(relid)))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("%s is not a table or view", quote_relation(relid)),
				errhint("Name a table, a view or a foreign table."));
	(void) source_table_name(relid); /* refuses a temporary table */
	return relid;
}

/* A table of the pipeline's own schema is stored without it, and so follows the pipeline. */
const char *
schema_unless(Oid table, const char *usual)
{
	const char *schema = get_namespace_name(get_rel_namespace(table));

	return strcmp(schema, usual) == 0 ? NULL : schema;
}
