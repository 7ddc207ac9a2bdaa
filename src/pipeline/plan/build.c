/*
 * Stores a description of a plan, which hierroll.executables shows and a run must agree with.
 *
 * The comparison is by the description's text. A change to how a mapping or a reference is
 * described would therefore make every pipeline that users have built refuse to run.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/build.h"
#include "registry/catalog.h"

void
forget_build(const StoredObject *object)
{
	catalog_query("WITH counts AS (DELETE FROM hierroll.pipeline_count WHERE object_id = $1::int) "
				  "DELETE FROM hierroll.pipeline_executable WHERE object_id = $1::int",
				  object->id_text);
}

List *
columns_mapped_at_build(const Executable *executable)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, catalog_query("SELECT jsonb_object_keys(jsonb_strip_nulls(field_mappings)) "
								 "FROM hierroll.pipeline_executable "
								 "WHERE object_id = $1::int AND name = $2",
								 executable->plan->pipeline->object->id_text, executable->name))
		names = lappend(names, ((char **) lfirst(cell))[0]);
	return names;
}

bool
built_without_matching_field(const Executable *executable)
{
	return catalog_query("SELECT FROM hierroll.pipeline_executable "
						 "WHERE object_id = $1::int AND name = $2 AND matching_field IS NULL",
						 executable->plan->pipeline->object->id_text, executable->name) != NIL;
}

bool
is_built(const Pipeline *pipeline)
{
	return catalog_query("SELECT 1 FROM hierroll.pipeline_executable WHERE object_id = $1::int",
						 pipeline->object->id_text) != NIL;
}

/* Returns NULL for an unmapped field. */
static const char *
describe_mapping(const Field *field)
{
	List *parents = NIL;
	ListCell *cell;

	if (field->value == NULL)
		return NULL;
	if (field->lookups == NIL)
		return field->expression;
	foreach (cell, field->lookups)
	{
		const Reference *reference = lfirst(cell);

		parents = lappend(parents, psprintf("%s%s%s", reference->parent->name,
											reference->condition ? " if " : "",
											reference->condition ? reference->condition : ""));
	}
	return psprintf("%s via %s", field->expression, join_strings(parents, ", or "));
}

/* Returns the text of a JSON object, with a member for each field that the action uses. */
static char *
describe_mappings(const Executable *executable)
{
	List *fields = is_delete(executable) ? executable->key : executable->fields;
	List *mappings = NIL;
	ListCell *cell;

	foreach (cell, fields)
		mappings = lappend(mappings, unconstify(char *, describe_mapping(lfirst(cell))));
	return DatumGetCString(DirectFunctionCall1(
		jsonb_out, DirectFunctionCall2(jsonb_object_two_arg, strings_to_array(field_names(fields)),
									   strings_to_array(mappings))));
}

/* Lists the columns of the references that carry criteria, or else of those that are postponed. */
static char *
describe_references(const Executable *executable, bool cascading)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, executable->references)
	{
		const Reference *reference = lfirst(cell);
		char *name = reference_name(reference);

		if (cascading ? reference->cascade_parents != NIL : reference->is_postponed)
			names = append_unique_string(names, name);
	}
	return names ? join_strings(names, ", ") : NULL;
}

/* Runs a statement whose parameters are the executable's row of hierroll.pipeline_executable. */
static List *
run_on_description(const char *sql, const Executable *executable)
{
	return catalog_query(sql, executable->plan->pipeline->object->id_text, executable->name,
						 psprintf("%d", executable->sequence), quote_relation(executable->target),
						 quote_relation(executable->source), executable->request->matching_field,
						 action_name(executable->request->action), executable->request->criteria,
						 describe_mappings(executable), describe_references(executable, true),
						 bool_text(executable->referenced_only),
						 describe_references(executable, false));
}

void
store_build(const PipelinePlan *plan)
{
	ListCell *cell;

	foreach (cell, plan->executables)
		run_on_description(
			"INSERT INTO hierroll.pipeline_executable (object_id, name, sequence, target_object, "
			"source_object, matching_field, action, criteria, field_mappings, cascades_through, "
			"referenced_only, postponed) VALUES "
			"($1::int, $2, $3::int, $4, $5, $6, $7, $8, $9::jsonb, $10, $11::bool, $12)",
			lfirst(cell));
}

void
check_build(const PipelinePlan *plan)
{
	List *stored = catalog_query(
		"SELECT name FROM hierroll.pipeline_executable WHERE object_id = $1::int ORDER BY sequence",
		plan->pipeline->object->id_text);
	const char *changed = NULL;
	ListCell *cell;

	if (list_length(stored) > list_length(plan->executables))
		changed = ((char **) llast(stored))[0];
	foreach (cell, plan->executables)
		if (changed == NULL &&
			run_on_description(
				"SELECT 1 FROM hierroll.pipeline_executable WHERE object_id = $1::int AND name = $2 "
				"AND matching_field IS NOT DISTINCT FROM $6 "
				"AND (sequence, jsonb_strip_nulls(field_mappings), cascades_through, referenced_only) "
				"IS NOT DISTINCT FROM ($3::int, jsonb_strip_nulls($9::jsonb), $10, $11::bool)",
				lfirst(cell)) == NIL)
			changed = ((Executable *) lfirst(cell))->name;
	if (changed != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the tables of pipeline \"%s\" have changed since it was built",
					   plan->pipeline->object->name),
				errdetail("Executable \"%s\" would no longer do what hierroll.executables shows.",
						  changed),
				errhint("Call hierroll.build_pipeline, and look over the result."));
}
