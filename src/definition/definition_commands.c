/* The procedures hierroll.import_definition and hierroll.drop_definition. */
#include "postgres.h"

#include "definition/bind/mapping.h"
#include "definition/dataset_field.h"
#include "definition/definition_argument.h"
#include "definition/read/read.h"
#include "pg/call.h"
#include "pg/names.h"
#include "registry/created_relation.h"
#include "registry/object.h"
#include "registry/object_settings.h"

static Datum
import_definition(PG_FUNCTION_ARGS)
{
	const char *name = required_text(fcinfo, "name");
	const char *document = required_text(fcinfo, "document");
	const char *mapping = json_object_argument(fcinfo, "mapping");
	const char *source_schema =
		schema_argument(optional_text(fcinfo, "source_schema"), "source_schema");
	const char *target_schema =
		schema_argument(optional_text(fcinfo, "target_schema"), "target_schema");
	Definition definition = {.graph = read_graph(document)};
	StoredObject *object;
	bool existed;

	definition_bind(&definition, BIND_TO_CHECK, NULL, definition.graph->steps);
	if (mapping != NULL)
		check_mapping(definition.graph, document_parse(mapping));
	object = object_create(name, KIND_DEFINITION, optional_bool(fcinfo, "replace"), &existed);

	/* The path is where the new document's tables are looked for, so it is always the caller's. */
	if (optional_bool(fcinfo, "new_settings"))
		settings_store(object, settings_capture());
	else if (existed)
	{
		settings_store(object, settings_with_path(object->settings, session_path()));
		notice_other_settings(object, false);
	}
	definition_store(object, document, source_schema, target_schema, mapping);
	definition_adopt_datasets(definition_load(object));
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_import_definition);
Datum
hierroll_import_definition(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, import_definition);
}

SQL_FUNCTION(hierroll_drop_definition);
Datum
hierroll_drop_definition(PG_FUNCTION_ARGS)
{
	const StoredObject *object = object_open_to_drop(required_text(fcinfo, "name"), KIND_DEFINITION,
													 optional_bool(fcinfo, "if_exists"));

	if (object == NULL)
		PG_RETURN_VOID();
	if (optional_bool(fcinfo, "drop_datasets"))
	{
		created_relations_drop(object);
		dataset_fields_prune();
	}
	object_drop(object);
	PG_RETURN_VOID();
}
