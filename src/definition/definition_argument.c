/* Checks the arguments that name a definition or a node, or that hold a JSON object. */
#include "postgres.h"

#include "utils/jsonb.h"

#include "definition/definition_argument.h"
#include "pg/call_argument.h"
#include "registry/object.h"

char *
json_object_argument(FunctionCallInfo fcinfo, const char *name)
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
	const char *json = json_object_argument(fcinfo, "variables");

	return json ? document_parse(json) : NULL;
}

Definition *
definition_argument(FunctionCallInfo fcinfo)
{
	return definition_load(object_find(required_text(fcinfo, "name"), KIND_DEFINITION));
}

Step *
node_argument(FunctionCallInfo fcinfo, const Definition *definition)
{
	const char *name = required_text(fcinfo, "node");
	Step *step = graph_find_step(definition->graph, name);

	if (step == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("definition \"%s\" has no node \"%s\"", definition->object->name, name),
				errhint("hierroll.definition_nodes lists its nodes."));
	return step;
}
