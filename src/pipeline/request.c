/* Reads from the catalog what the user asked of a pipeline. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/strings.h"
#include "pipeline/request.h"
#include "registry/catalog.h"

static const char *const action_names[] = {[WRITE_INSERT] = "insert",
										   [WRITE_UPDATE] = "update",
										   [WRITE_UPSERT] = "upsert",
										   [WRITE_DELETE] = "delete"};

const char *
action_name(WriteAction action)
{
	Assert(action < lengthof(action_names));
	return action_names[action];
}

WriteAction
parse_action(const char *name)
{
	for (int action = 0; action < lengthof(action_names); action++)
		if (pg_strcasecmp(name, action_names[action]) == 0)
			return action;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("unknown action \"%s\"", name),
			errhint("Use upsert, insert, update or delete."));
}

Pipeline *
pipeline_load(const StoredObject *object)
{
	Pipeline *pipeline = palloc0(sizeof(Pipeline));
	List *rows = catalog_query(
		"SELECT source_schema, target_schema FROM hierroll.pipeline WHERE object_id = $1::int",
		object->id_text);

	if (rows == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("pipeline \"%s\" has just been dropped", object->name));
	pipeline->object = object;
	pipeline->source_schema = ((char **) linitial(rows))[0];
	pipeline->target_schema = ((char **) linitial(rows))[1];
	return pipeline;
}

List *
load_object_requests(const Pipeline *pipeline)
{
	List *rows =
		catalog_query("SELECT name, format('%I.%I', coalesce(target_schema, $2), target_table), "
					  "format('%I.%I', coalesce(source_schema, $3), source_table), "
					  "matching_field, source_key, criteria, action, cascade_criteria, "
					  "referenced_only, with_parents, coalesce(sequence, 0), with_children "
					  "FROM hierroll.pipeline_object WHERE object_id = $1::int ORDER BY position",
					  pipeline->object->id_text, pipeline->target_schema, pipeline->source_schema);
	List *requests = NIL;
	ListCell *cell;

	foreach (cell, rows)
	{
		char **row = lfirst(cell);
		ObjectRequest *request = palloc(sizeof(ObjectRequest));

		*request = (ObjectRequest){.name = row[0],
								   .target_table = row[1],
								   .source_table = row[2],
								   .matching_field = row[3],
								   .source_key = row[4],
								   .criteria = row[5],
								   .action = parse_action(row[6]),
								   .cascade_criteria = text_bool(row[7]),
								   .referenced_only = text_bool(row[8]),
								   .with_parents = text_bool(row[9]),
								   .with_children = text_bool(row[11]),
								   .asked_sequence = pg_strtoint32(row[10])};
		requests = lappend(requests, request);
	}
	return requests;
}

List *
load_reference_requests(const Pipeline *pipeline)
{
	List *rows = catalog_query(
		"SELECT format('%I.%I', coalesce(child_schema, $2), child_table), "
		"format('%I.%I', coalesce(parent_schema, $2), parent_table), fields, parent_key, condition "
		"FROM hierroll.pipeline_reference WHERE object_id = $1::int ORDER BY position",
		pipeline->object->id_text, pipeline->target_schema);
	List *requests = NIL;
	ListCell *cell;

	foreach (cell, rows)
	{
		char **row = lfirst(cell);
		ReferenceRequest *request = palloc(sizeof(ReferenceRequest));

		*request = (ReferenceRequest){.child_table = row[0],
									  .parent_table = row[1],
									  .fields = strings_from_array_literal(row[2]),
									  .parent_key = strings_from_array_literal(row[3]),
									  .condition = row[4]};
		requests = lappend(requests, request);
	}
	return requests;
}

List *
load_mapping_requests(const Pipeline *pipeline, const char *name)
{
	List *rows =
		catalog_query("SELECT target_field, source_expression FROM hierroll.pipeline_mapping "
					  "WHERE object_id = $1::int AND name = $2",
					  pipeline->object->id_text, name);
	List *requests = NIL;
	ListCell *cell;

	foreach (cell, rows)
	{
		char **row = lfirst(cell);
		MappingRequest *request = palloc(sizeof(MappingRequest));

		*request = (MappingRequest){.target_field = row[0], .source_expression = row[1]};
		requests = lappend(requests, request);
	}
	return requests;
}
