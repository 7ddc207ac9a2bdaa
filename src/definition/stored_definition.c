#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/varlena.h"

#include "definition/bind/mapping.h"
#include "definition/read/read.h"
#include "definition/stored_definition.h"
#include "pg/call.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"

static char *
optional_json(FunctionCallInfo fcinfo, const char *name)
{
	NullableDatum argument = optional_argument(fcinfo, name);
	Jsonb *json = argument.isnull ? NULL : DatumGetJsonbP(argument.value);

	if (json != NULL && !JB_ROOT_IS_OBJECT(json))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"%s\" must be a JSON object", name),
				errhint("Write it as {\"Name\": \"value\"}."));
	return json ? JsonbToCString(NULL, &json->root, VARSIZE(json)) : NULL;
}

const Doc *
variables_argument(FunctionCallInfo fcinfo)
{
	const char *json = optional_json(fcinfo, "variables");

	return json ? document_parse(json) : NULL;
}

/* The schemas of the search_path that the definition was imported under. */
static List *
stored_path(const StoredObject *object)
{
	List *rows =
		catalog_query("SELECT substr(s, length('search_path=') + 1) FROM unnest($1::text[]) s "
					  "WHERE starts_with(s, 'search_path=')",
					  object->settings);
	List *schemas;

	SplitIdentifierString(((char **) linitial(rows))[0], ',', &schemas);
	return list_delete_last(schemas); /* pg_temp */
}

static void
find_datasets(const StoredObject *object, TableSearch *catalog)
{
	List *rows =
		catalog_query("SELECT r.relation::oid, o.id = $1::int FROM hierroll.created_relation r "
					  "JOIN hierroll.stored_object o ON o.id = r.object_id "
					  "WHERE o.kind = 'definition'",
					  object->id_text);
	ListCell *cell;

	foreach (cell, rows)
	{
		char **row = lfirst(cell);

		catalog->all_datasets = lappend_oid(catalog->all_datasets, atooid(row[0]));
		if (text_bool(row[1]))
			catalog->own_datasets = lappend_oid(catalog->own_datasets, atooid(row[0]));
	}
}

Definition *
definition_load(const StoredObject *object)
{
	Definition *definition = palloc0(sizeof(Definition));
	List *rows = catalog_query("SELECT document, source_schema, target_schema, mapping "
							   "FROM hierroll.definition WHERE object_id = $1::int",
							   object->id_text);
	char **row;
	const Doc *mapping;

	if (rows == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("definition \"%s\" does not exist", object->name),
				errdetail("It has just been dropped."));
	row = linitial(rows);
	mapping = row[3] ? document_parse(row[3]) : NULL;
	definition->object = object;
	definition->graph = read_graph(row[0]);
	definition->sources = (TableSearch){row[1] ? list_make1(row[1]) : stored_path(object), mapping,
										definition->graph, "source_schema"};
	find_datasets(object, &definition->sources);
	definition->targets = definition->sources;
	definition->targets.argument = "target_schema";
	if (row[2] != NULL)
		definition->targets.schemas = list_make1(row[2]);
	return definition;
}

Definition *
definition_argument(FunctionCallInfo fcinfo)
{
	return definition_load(object_find(required_text(fcinfo, "name"), KIND_DEFINITION));
}

Binding *
definition_bind(const Definition *definition, BindMode mode, const Doc *values, List *steps)
{
	Binding *binding = palloc0(sizeof(Binding));

	binding->graph = definition->graph;
	binding->mode = mode;
	binding->sources = &definition->sources;
	binding->targets = &definition->targets;
	binding->values = values;
	bind_steps(binding, steps);
	return binding;
}

Step *
definition_step(const Definition *definition, const char *name)
{
	Step *step = graph_find_step(definition->graph, name);

	if (step == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("definition \"%s\" has no node \"%s\"", definition->object->name, name),
				errhint("hierroll.definition_nodes lists its nodes."));
	return step;
}

/* A schema need not exist yet. Its exact name comes first, and then SQL's reading of the name. */
static const char *
schema_argument(FunctionCallInfo fcinfo, const char *argument)
{
	const char *name = optional_text(fcinfo, argument);
	List *parts;

	if (name == NULL || OidIsValid(get_namespace_oid(name, true)) ||
		!SplitIdentifierString(pstrdup(name), '.', &parts) || list_length(parts) != 1)
		return name;
	return name[0] == '"' || OidIsValid(get_namespace_oid(linitial(parts), true)) ? linitial(parts)
																				  : name;
}

static Datum
import_definition(PG_FUNCTION_ARGS)
{
	const char *name = required_text(fcinfo, "name");
	const char *document = required_text(fcinfo, "document");
	const char *mapping = optional_json(fcinfo, "mapping");
	Definition definition = {.graph = read_graph(document)};

	definition_bind(&definition, BIND_TO_CHECK, NULL, definition.graph->steps);
	if (mapping != NULL)
		check_mapping(definition.graph, document_parse(mapping));
	definition.object =
		object_create(name, KIND_DEFINITION, optional_bool(fcinfo, "replace"), NULL);
	catalog_query("INSERT INTO hierroll.definition VALUES ($1::int, $2, $3, $4, $5::jsonb) "
				  "ON CONFLICT (object_id) DO UPDATE "
				  "SET (document, source_schema, target_schema, mapping) = (excluded.document, "
				  "excluded.source_schema, excluded.target_schema, excluded.mapping)",
				  definition.object->id_text, document, schema_argument(fcinfo, "source_schema"),
				  schema_argument(fcinfo, "target_schema"), mapping);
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

	if (object != NULL && optional_bool(fcinfo, "drop_datasets"))
		created_relations_drop(object);
	if (object != NULL)
		object_drop(object);
	PG_RETURN_VOID();
}
