/* Implements hierroll.add_reference and hierroll.remove_reference. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "pg/call.h"
#include "pg/names.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/command_arguments.h"
#include "pipeline/plan/build.h"
#include "pipeline/plan/field.h"
#include "pipeline/plan/table_references.h"
#include "registry/catalog.h"

/*
 * Returns the target table of the added object that has this name, or else the table that the text
 * names. That need not exist any more, and is qualified and quoted.
 */
static const char *
reference_table(const Pipeline *pipeline, const char *text, const char *argument)
{
	const RangeVar *table;
	ListCell *cell;

	foreach (cell, load_object_requests(pipeline))
		if (strcmp(((ObjectRequest *) lfirst(cell))->name, text) == 0)
			return ((ObjectRequest *) lfirst(cell))->target_table;
	table = table_argument(text, pipeline->target_schema, argument);
	return quote_qualified_identifier(table->schemaname, table->relname);
}

static Oid
existing_reference_table(FunctionCallInfo fcinfo, const Pipeline *pipeline, const char *argument)
{
	return existing_table(table_argument(
		reference_table(pipeline, required_text(fcinfo, argument), argument), NULL, argument));
}

/* Returns how many it removed. A NULL parent stands for any. */
static int
delete_references(const Pipeline *pipeline, const char *child, const List *fields,
				  const char *parent)
{
	return list_length(catalog_query(
		"DELETE FROM hierroll.pipeline_reference WHERE object_id = $1::int "
		"AND format('%I.%I', coalesce(child_schema, $2), child_table) = $3 AND fields = $4::text[] "
		"AND ($5 IS NULL OR format('%I.%I', coalesce(parent_schema, $2), parent_table) = $5) "
		"RETURNING position",
		pipeline->object->id_text, pipeline->target_schema, child, strings_to_array_literal(fields),
		parent));
}

/* Checks the references that the field has besides those to this parent. */
static void
check_other_references(const PipelinePlan *plan, Oid child, const ReferenceRequest *request)
{
	ListCell *cell;

	foreach (cell, read_foreign_keys(child))
		if (strings_equal(((ForeignKey *) lfirst(cell))->columns, request->fields))
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
					errmsg("%s (%s) already has foreign key \"%s\"", request->child_table,
						   quote_columns(request->fields), ((ForeignKey *) lfirst(cell))->name),
					errhint("A pipeline follows the foreign key without being told."));
	foreach (cell, plan->declared)
	{
		const ReferenceRequest *other = lfirst(cell);

		if (strcmp(other->child_table, request->child_table) == 0 &&
			strings_equal(other->fields, request->fields) &&
			strcmp(other->parent_table, request->parent_table) != 0 &&
			(other->condition == NULL || request->condition == NULL))
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
					errmsg("%s (%s) already refers to %s", request->child_table,
						   quote_columns(request->fields), other->parent_table),
					errhint("Give each of its references a condition, or call "
							"hierroll.remove_reference first."));
	}
}

/* Fills in the request's columns. It plans no implied executables, which a reference may mend. */
static void
check_new_reference(FunctionCallInfo fcinfo, const Pipeline *pipeline, Oid child, Oid parent,
					ReferenceRequest *request)
{
	PipelinePlan plan = {.pipeline = pipeline, .declared = load_reference_requests(pipeline)};
	const char *parent_key = optional_text(fcinfo, "parent_key");
	ListCell *cell;

	request->fields = argument_columns(child, "field", required_text(fcinfo, "field"));
	request->parent_key = parent_key ? argument_columns(parent, "parent_key", parent_key)
									 : primary_key_columns(read_unique_keys(parent));
	if (list_length(request->parent_key) != list_length(request->fields))
		ereport(ERROR, errcode(ERRCODE_INVALID_FOREIGN_KEY),
				request->parent_key == NIL
					? errmsg("%s has no primary key", request->parent_table)
					: errmsg("field (%s) does not fit the key (%s) of %s",
							 quote_columns(request->fields), quote_columns(request->parent_key),
							 request->parent_table),
				errhint("Name in parent_key one column of the parent for each in field."));
	check_other_references(&plan, child, request);
	foreach (cell, load_object_requests(pipeline))
		if (strcmp(((ObjectRequest *) lfirst(cell))->target_table, request->child_table) == 0)
			add_executable(&plan, lfirst(cell));
	if (request->condition != NULL && OidIsValid(source_of_table(&plan, child)))
		(void) argument_condition(table_scope(source_of_table(&plan, child)), "condition",
								  request->condition);
}

SQL_FUNCTION(hierroll_add_reference);
Datum
hierroll_add_reference(PG_FUNCTION_ARGS)
{
	const char *condition = optional_text(fcinfo, "condition");
	const Pipeline *pipeline = open_pipeline_to_extend(fcinfo, condition != NULL);
	Oid child = existing_reference_table(fcinfo, pipeline, "object");
	Oid parent = existing_reference_table(fcinfo, pipeline, "parent");
	ReferenceRequest request = {.child_table = quote_relation(child),
								.parent_table = quote_relation(parent),
								.condition = condition};
	SavedRole saved = become_owner(pipeline);

	check_new_reference(fcinfo, pipeline, child, parent, &request);
	role_restore(saved);
	delete_references(pipeline, request.child_table, request.fields, request.parent_table);
	catalog_query(
		"INSERT INTO hierroll.pipeline_reference (object_id, position, child_schema, child_table, "
		"fields, parent_schema, parent_table, parent_key, condition) "
		"SELECT $1::int, coalesce(max(position), 0) + 1, $2, $3, $4::text[], $5, $6, $7::text[], $8 "
		"FROM hierroll.pipeline_reference WHERE object_id = $1::int",
		pipeline->object->id_text, schema_unless(child, pipeline->target_schema),
		get_rel_name(child), strings_to_array_literal(request.fields),
		schema_unless(parent, pipeline->target_schema), get_rel_name(parent),
		strings_to_array_literal(request.parent_key), condition);
	forget_build(pipeline->object);
	PG_RETURN_VOID();
}

/* The tables and columns may be gone, so the field is read as mere names, or as one exact name. */
SQL_FUNCTION(hierroll_remove_reference);
Datum
hierroll_remove_reference(PG_FUNCTION_ARGS)
{
	const Pipeline *pipeline = open_pipeline(fcinfo, "pipeline");
	const char *child = reference_table(pipeline, required_text(fcinfo, "object"), "object");
	const char *parent = optional_text(fcinfo, "parent");
	char *field = required_text(fcinfo, "field");
	size_t length = strlen(field);
	char *list = length > 1 && field[0] == '(' ? pnstrdup(field + 1, length - 2) : pstrdup(field);
	List *names;

	if (parent != NULL)
		parent = reference_table(pipeline, parent, "parent");
	if (delete_references(pipeline, child, list_make1(field), parent) > 0 ||
		(SplitIdentifierString(list, ',', &names) &&
		 delete_references(pipeline, child, names, parent) > 0))
		forget_build(pipeline->object);
	else
		ereport(optional_bool(fcinfo, "if_exists") ? NOTICE : ERROR,
				errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("no such reference from %s (%s) was added to pipeline \"%s\"", child, field,
					   pipeline->object->name),
				errhint("To keep a pipeline from following a foreign key, map its column with "
						"hierroll.set_mapping."));
	PG_RETURN_VOID();
}
