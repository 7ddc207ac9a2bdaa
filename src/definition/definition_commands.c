/* The procedures hierroll.import_definition and hierroll.drop_definition. */
#include "postgres.h"

#include "datatype/timestamp.h"

#include "definition/bind/mapping.h"
#include "definition/dataset_field.h"
#include "definition/definition_argument.h"
#include "definition/read/read.h"
#include "pg/call.h"
#include "pg/names.h"
#include "registry/created_relation.h"
#include "registry/object.h"
#include "registry/object_settings.h"

static int
month_argument(FunctionCallInfo fcinfo, const char *name)
{
	NullableDatum argument = optional_argument(fcinfo, name);
	int month = argument.isnull ? 0 : DatumGetInt32(argument.value);

	if (!argument.isnull && (month < 1 || month > MONTHS_PER_YEAR))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"%s\" is not a month", name),
				errhint("Pass a number from 1 for January to 12 for December."));
	return month;
}

static DefinitionRow
row_of_arguments(FunctionCallInfo fcinfo)
{
	NullableDatum null_measures = optional_argument(fcinfo, "null_measures");
	DefinitionRow row = {.document = required_text(fcinfo, "document")};

	row.mapping = json_object_argument(fcinfo, "mapping");
	row.source_schema = schema_argument(optional_text(fcinfo, "source_schema"), "source_schema");
	row.target_schema = schema_argument(optional_text(fcinfo, "target_schema"), "target_schema");
	row.types = json_object_argument(fcinfo, "types");
	row.null_measures = null_measures.isnull || DatumGetBool(null_measures.value);
	row.fiscal_year_starts = month_argument(fcinfo, "fiscal_year_starts");
	row.adopt = optional_bool(fcinfo, "adopt");
	return row;
}

static Datum
import_definition(PG_FUNCTION_ARGS)
{
	const char *name = required_text(fcinfo, "name");
	DefinitionRow row = row_of_arguments(fcinfo);
	Definition definition = {.graph = read_graph(row.document)};
	const Doc *mapping = row.mapping ? document_parse(row.mapping) : NULL;
	StoredObject *object;
	bool existed;

	definition_bind(&definition, BIND_TO_CHECK, NULL, definition.graph->steps);
	if (mapping != NULL)
		check_mapping(definition.graph, mapping);
	if (row.types != NULL)
		check_types(definition.graph, mapping, document_parse(row.types));
	object = object_create(name, KIND_DEFINITION, optional_bool(fcinfo, "replace"), &existed);

	/* The path is where the new document's tables are looked for, so it is always the caller's. */
	if (optional_bool(fcinfo, "new_settings"))
		settings_store(object, settings_capture());
	else if (existed)
	{
		settings_store(object, settings_with_path(object->settings, session_path()));
		notice_other_settings(object, false);
	}
	definition_store(object, &row);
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
