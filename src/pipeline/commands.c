/* Implements the procedures that define a pipeline: they check a request, and store it. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "pg/names.h"
#include "pg/quote.h"
#include "pipeline/command_arguments.h"
#include "pipeline/plan/build.h"
#include "pipeline/plan/field.h"
#include "pipeline/plan/plan.h"
#include "pipeline/plan/undeclared.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/object.h"
#include "registry/object_settings.h"

#define MAX_SEQUENCE 1000000

static void
build(const Pipeline *pipeline, bool keeps_build)
{
	const PipelinePlan *plan = plan_pipeline(pipeline, keeps_build);

	refuse_undeclared_references(plan);
	forget_build(pipeline->object);
	store_build(plan);
}

static void
build_with_new_mapping(void *pipeline)
{
	build(pipeline, true);
}

static char *
existing_schema(FunctionCallInfo fcinfo, const char *argument)
{
	char *name = schema_argument(required_text(fcinfo, argument), argument);
	Oid schema = get_namespace_oid(name, true);

	if (!OidIsValid(schema) || isAnyTempNamespace(schema))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_SCHEMA),
				errmsg("schema \"%s\" does not exist", name),
				errhint("Give a permanent schema of this database as %s, in double quotes if its "
						"name has capitals.",
						argument));
	return name;
}

static Oid
find_source(const Pipeline *pipeline, const char *source_object, Oid target)
{
	if (source_object == NULL)
		return existing_table(
			makeRangeVar(pstrdup(pipeline->source_schema), get_rel_name(target), -1));
	return existing_table(table_argument(source_object, pipeline->source_schema, "source_object"));
}

/* Returns InvalidOid if the text names no table, as an executable's name need not. */
static Oid
find_target(const Pipeline *pipeline, const char *object)
{
	const RangeVar *table = parse_table_name(object, pipeline->target_schema);

	return table ? RangeVarGetRelid(table, AccessShareLock, true) : InvalidOid;
}

SQL_FUNCTION(hierroll_create_pipeline);
Datum
hierroll_create_pipeline(PG_FUNCTION_ARGS)
{
	const char *source_schema = existing_schema(fcinfo, "source_schema");
	const char *target_schema = existing_schema(fcinfo, "target_schema");
	bool existed;
	StoredObject *object = object_create(required_text(fcinfo, "name"), KIND_PIPELINE,
										 optional_bool(fcinfo, "replace"), &existed);
	bool changed =
		catalog_query(
			"INSERT INTO hierroll.pipeline AS p (object_id, source_schema, target_schema) "
			"VALUES ($1::int, $2, $3) "
			"ON CONFLICT (object_id) DO UPDATE SET source_schema = $2, target_schema = $3 "
			"WHERE (p.source_schema, p.target_schema) <> ($2, $3) RETURNING object_id",
			object->id_text, source_schema, target_schema) != NIL;

	/* A replace keeps the criteria and mappings, and so what gives them their meaning. */
	if (optional_bool(fcinfo, "new_settings"))
		changed |= settings_store(object, settings_capture());
	else if (existed)
		notice_other_settings(object, true);
	if (changed)
		forget_build(object);
	PG_RETURN_VOID();
}

static void
check_new_object(const Pipeline *pipeline, const ObjectRequest *request, const char *sequence)
{
	ListCell *cell;

	if (sequence && (request->asked_sequence < 1 || request->asked_sequence > MAX_SEQUENCE))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("sequence %s is out of range", sequence),
				errhint("Use a number from 1 to %d.", MAX_SEQUENCE));
	if ((request->with_parents || request->with_children) && request->action == WRITE_DELETE)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s does not go with the action delete",
					   request->with_parents ? "with_parents" : "with_children"),
				errhint("Add each table that rows are to be deleted from."));
	foreach (cell,
			 catalog_query("SELECT name FROM hierroll.pipeline_object WHERE object_id = $1::int "
						   "AND (name = $2 OR sequence = $3::int) ORDER BY name <> $2",
						   pipeline->object->id_text, request->name, sequence))
	{
		const char *other = ((char **) lfirst(cell))[0];

		if (strcmp(other, request->name) == 0)
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
					errmsg("pipeline \"%s\" already has an object \"%s\"", pipeline->object->name,
						   other),
					errhint("Remove it first, or give this one another name."));
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("object \"%s\" already has sequence %s", other, sequence),
				errhint("Give this one another sequence."));
	}
}

SQL_FUNCTION(hierroll_add_object);
Datum
hierroll_add_object(PG_FUNCTION_ARGS)
{
	const Pipeline *pipeline = open_pipeline_to_extend(
		fcinfo, optional_text(fcinfo, "criteria") || optional_text(fcinfo, "source_key"));
	Oid target = existing_table(
		table_argument(required_text(fcinfo, "object"), pipeline->target_schema, "object"));
	Oid source = find_source(pipeline, optional_text(fcinfo, "source_object"), target);
	const char *name = optional_text(fcinfo, "name");
	NullableDatum asked = optional_argument(fcinfo, "sequence");
	ObjectRequest request = {.name = name ? name : get_rel_name(target),
							 .target_table = quote_relation(target),
							 .source_table = quote_relation(source),
							 .matching_field = optional_text(fcinfo, "matching_field"),
							 .source_key = optional_text(fcinfo, "source_key"),
							 .criteria = optional_text(fcinfo, "criteria"),
							 .action = parse_action(required_text(fcinfo, "action")),
							 .cascade_criteria = optional_bool(fcinfo, "cascade_criteria"),
							 .referenced_only = optional_bool(fcinfo, "referenced_only"),
							 .with_parents = optional_bool(fcinfo, "with_parents"),
							 .with_children = optional_bool(fcinfo, "with_children"),
							 .asked_sequence = asked.isnull ? 0 : DatumGetInt32(asked.value)};
	const char *sequence = asked.isnull ? NULL : psprintf("%d", request.asked_sequence);
	PipelinePlan trial = {.pipeline = pipeline};
	SavedRole saved = become_owner(pipeline);

	/* Planning the object by itself checks its target and its keys. */
	check_new_object(pipeline, &request, sequence);
	describe_fields(add_executable(&trial, &request));
	role_restore(saved);
	catalog_query(
		"INSERT INTO hierroll.pipeline_object (object_id, name, position, target_schema, "
		"target_table, source_schema, source_table, matching_field, source_key, criteria, "
		"cascade_criteria, action, referenced_only, with_parents, sequence, with_children) "
		"SELECT $1::int, $2, coalesce(max(position), 0) + 1, "
		"$3, $4, $5, $6, $7, $8, $9, $10::bool, $11, $12::bool, $13::bool, $14::int, $15::bool "
		"FROM hierroll.pipeline_object WHERE object_id = $1::int",
		pipeline->object->id_text, request.name, schema_unless(target, pipeline->target_schema),
		get_rel_name(target), schema_unless(source, pipeline->source_schema), get_rel_name(source),
		request.matching_field, request.source_key, request.criteria,
		bool_text(request.cascade_criteria), action_name(request.action),
		bool_text(request.referenced_only), bool_text(request.with_parents), sequence,
		bool_text(request.with_children));
	forget_build(pipeline->object);
	PG_RETURN_VOID();
}

/*
 * Returns the name of the added object that has this name, or else of the one whose target table
 * the text names, or NULL.
 */
static const char *
find_added(const Pipeline *pipeline, const char *name)
{
	const char *id = pipeline->object->id_text;
	Oid table;
	List *rows;

	if (catalog_query(
			"SELECT 1 FROM hierroll.pipeline_object WHERE object_id = $1::int AND name = $2", id,
			name) != NIL)
		return name;
	table = find_target(pipeline, name);
	if (!OidIsValid(table))
		return NULL;
	rows = catalog_query("SELECT name FROM hierroll.pipeline_object WHERE object_id = $1::int "
						 "AND format('%I.%I', coalesce(target_schema, $2), target_table) = $3",
						 id, pipeline->target_schema, quote_relation(table));
	if (list_length(rows) > 1)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_ALIAS),
				errmsg("pipeline \"%s\" has several executables on %s", pipeline->object->name,
					   quote_relation(table)),
				errhint("Give the name of one."));
	return rows ? ((char **) linitial(rows))[0] : NULL;
}

static void
report_no_object(int level, const Pipeline *pipeline, const char *name)
{
	ereport(
		level, errcode(ERRCODE_UNDEFINED_OBJECT),
		errmsg("no object \"%s\" was added to pipeline \"%s\"", name, pipeline->object->name),
		errhint(
			"A table that with_parents or with_children brings in goes with the object that asked for it."));
}

SQL_FUNCTION(hierroll_remove_object);
Datum
hierroll_remove_object(PG_FUNCTION_ARGS)
{
	Pipeline *pipeline = open_pipeline(fcinfo, "pipeline");
	const char *object = required_text(fcinfo, "object");
	const char *name = find_added(pipeline, object);

	if (name == NULL)
	{
		report_no_object(optional_bool(fcinfo, "if_exists") ? NOTICE : ERROR, pipeline, object);
		PG_RETURN_VOID();
	}
	catalog_query("WITH mappings AS (DELETE FROM hierroll.pipeline_mapping "
				  "WHERE object_id = $1::int AND name = $2) "
				  "DELETE FROM hierroll.pipeline_object WHERE object_id = $1::int AND name = $2",
				  pipeline->object->id_text, name);
	forget_build(pipeline->object);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_build_pipeline);
Datum
hierroll_build_pipeline(PG_FUNCTION_ARGS)
{
	Pipeline *pipeline = open_pipeline(fcinfo, "name");
	SavedRole saved = become_owner(pipeline);

	build(pipeline, false);
	role_restore(saved);
	PG_RETURN_VOID();
}

/* Goes by names first and then by tables, as find_added does, but knows implied executables too. */
static Executable *
find_executable(const Pipeline *pipeline, const char *object)
{
	const char *added = find_added(pipeline, object);
	const PipelinePlan *plan = plan_executables(pipeline, true);
	Oid table;
	ListCell *cell;

	foreach (cell, plan->executables)
		if (strcmp(((Executable *) lfirst(cell))->name, added ? added : object) == 0)
			return lfirst(cell);
	table = find_target(pipeline, object);
	foreach (cell, plan->executables)
		if (((Executable *) lfirst(cell))->target == table)
			return lfirst(cell);
	report_no_object(ERROR, pipeline, object);
	pg_unreachable();
}

SQL_FUNCTION(hierroll_set_mapping);
Datum
hierroll_set_mapping(PG_FUNCTION_ARGS)
{
	Pipeline *pipeline =
		open_pipeline_to_extend(fcinfo, optional_text(fcinfo, "source_expression") != NULL);
	SavedRole saved = become_owner(pipeline);
	Executable *executable = find_executable(pipeline, required_text(fcinfo, "object"));
	const char *expression = optional_text(fcinfo, "source_expression");
	const ErrorData *problem;
	List *fields;
	Field *field;

	describe_fields(executable);
	fields = target_columns(executable, "target_field", required_text(fcinfo, "target_field"));
	field = linitial(fields);
	if (list_length(fields) > 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("target_field must be one column"), errhint("Map each column by itself."));
	if (field->is_key && expression == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot unmap column \"%s\" of the matching field", field->name),
				errhint("Remove the object, and add it with another matching_field."));
	map_field(executable, field, expression);
	catalog_query(
		"INSERT INTO hierroll.pipeline_mapping (object_id, name, target_field, source_expression) "
		"VALUES ($1::int, $2, $3, $4) "
		"ON CONFLICT (object_id, name, target_field) DO UPDATE SET source_expression = $4",
		pipeline->object->id_text, executable->name, field->name, expression);

	/* The mapping stands even if the build fails, since mappings can only be mended one by one. */
	problem = is_built(pipeline) ? attempt(build_with_new_mapping, pipeline) : NULL;
	if (problem != NULL)
	{
		forget_build(pipeline->object);
		ereport(WARNING, errmsg("pipeline \"%s\" must be built again", pipeline->object->name),
				errdetail("The cause is: %s.", problem->message));
	}
	role_restore(saved);
	PG_RETURN_VOID();
}

SQL_FUNCTION(hierroll_drop_pipeline);
Datum
hierroll_drop_pipeline(PG_FUNCTION_ARGS)
{
	StoredObject *object = object_open_to_drop(required_text(fcinfo, "name"), KIND_PIPELINE,
											   optional_bool(fcinfo, "if_exists"));

	if (object != NULL)
	{
		created_relations_drop(object);
		object_drop(object);
	}
	PG_RETURN_VOID();
}
