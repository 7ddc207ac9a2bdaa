/* Lists the problems that a run would meet only as it writes. */
#include "postgres.h"

#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/attempt.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/offending_rows.h"
#include "pipeline/rows/old_rows.h"
#include "pipeline/rows/predict.h"
#include "pipeline/rows/step.h"
#include "pipeline/rows/target_constraints.h"
#include "registry/catalog.h"

bool
predict_step(Prediction *prediction, void (*step)(void *), const void *subject)
{
	prediction->subject = subject;
	return run_step(prediction->rows, step, prediction);
}

static void
split_rows(void *argument)
{
	Prediction *prediction = argument;
	const ExecutableRows *rows = prediction->rows;
	const Executable *executable = rows->executable;
	const bool *is_old = find_old_rows(rows);

	prediction->old_rows = rows_with_flag(rows, rows->taken, is_old, true);
	prediction->new_rows = rows_with_flag(rows, rows->taken, is_old, false);
	if (!inserts_rows(executable))
		prediction->written = prediction->old_rows;
	else if (executable->request->action == WRITE_INSERT || identifying_fields(executable) == NIL)
		prediction->written = prediction->new_rows;
}

static void
check_required_value(void *argument)
{
	const Prediction *prediction = argument;
	const Field *field = prediction->subject;
	int64 nulls =
		count_nulls(row_query(prediction->rows, prediction->written), list_make1(field->value));

	if (nulls > 0)
		list_problem(prediction->rows,
					 psprintf("the value for required column \"%s\" is NULL in %s", field->name,
							  count_text(nulls)));
}

/* An explicit cast would cut a value short, so the length is applied as an assignment does it. */
static void
convert_values(void *argument)
{
	const Prediction *prediction = argument;
	const Field *field = prediction->subject;
	const Executable *executable = prediction->rows->executable;
	const WrittenColumn *column =
		linitial(describe_columns(executable, list_make1((Field *) field)));
	RowQuery *query = row_query(prediction->rows, prediction->written);
	const char *value = as_column_value(column, target_value(query, field, false));
	int32 typmod = read_column(executable->target, field->name)->typmod;
	Oid function;

	(void) getBaseTypeAndTypmod(field->type, &typmod);
	if (typmod != column->typmod &&
		find_typmod_coercion_function(column->type, &function) == COERCION_PATH_FUNC)
		value = psprintf("pg_catalog.%s(%s, %d, false)", quote_identifier(get_func_name(function)),
						 value, typmod);
	query_count(psprintf("SELECT CAST(%s AS %s) FROM %s", value, quote_type(field->type, -1),
						 query->from.data),
				row_query_inputs(query));
}

/* Returns false if some value cannot be had in its column's type. */
static bool
check_values(Prediction *prediction)
{
	const Executable *executable = prediction->rows->executable;
	bool all_fit = true;
	ListCell *cell;

	foreach (cell, written_fields(executable))
	{
		const Field *field = lfirst(cell);
		const char *problem;

		if (list_member_ptr(executable->late_values, field->value))
			continue;
		if (field->not_null && !field->is_key)
			predict_step(prediction, check_required_value, field);
		if (field->lookups != NIL ||
			(field->value->type == field->type &&
			 field->value->typmod == read_column(executable->target, field->name)->typmod))
			continue;
		prediction->subject = field;
		problem = problem_text(attempt(convert_values, prediction));
		if (problem != NULL)
			list_problem(prediction->rows,
						 psprintf("a value does not fit column \"%s\": %s", field->name, problem));
		all_fit &= problem == NULL;
	}
	return all_fit;
}

static void
list_missing(RowQuery *query, const Prediction *prediction, const char *condition, const char *what)
{
	const Reference *reference = prediction->subject;
	OffendingRows orphans =
		count_offending_rows(query, reference_text(query, reference), query->from.data, condition);

	if (orphans.count > 0)
		list_problem(prediction->rows,
					 psprintf("%s for %s, such as (%s)=(%s): %s", what, count_text(orphans.count),
							  quote_columns(reference->key->columns), orphans.example,
							  reference->may_be_null ? "left NULL" : "required"));
}

/* A parent is missing if it is neither in the target nor among the rows that will be inserted. */
static void
check_parents(void *argument)
{
	const Prediction *prediction = argument;
	const Reference *reference = prediction->subject;
	const PipelineRows *pipeline_rows = prediction->rows->pipeline_rows;
	RowQuery *query = row_query(prediction->rows, prediction->written);
	const char *unknown = no_condition_holds(query, reference);
	List *inserters = NIL;
	char *missing;
	ListCell *cell;

	if (unknown != NULL)
		list_missing(query, prediction, unknown, "no condition leads to a table of the pipeline");
	foreach (cell, pipeline_rows->plan->executables)
	{
		if (!supplies_parents(lfirst(cell), reference))
			continue;

		/* The parent has a problem of its own, and until that is mended this one cannot be told. */
		if (rows_of(pipeline_rows, lfirst(cell))->taken == NULL)
			return;
		if (inserts_rows(lfirst(cell)))
			inserters = lappend(inserters, lfirst(cell));
	}
	missing = parent_is_missing(query, reference);
	if (inserters != NIL)
		missing = psprintf("%s AND NOT %s", missing, parent_is_taken(query, reference, inserters));
	list_missing(query, prediction, missing,
				 psprintf("missing parent in %s", reference->parent->name));
}

/* Returns how many of the old rows a run would change in a column that it can update. */
static int64
count_differing(const Prediction *prediction)
{
	const Executable *executable = prediction->rows->executable;
	RowQuery *query = row_query(prediction->rows, prediction->old_rows);
	const char *matches = is_own_target_row(query, "target");
	const char *differs;
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, written_fields(executable))
		if (!is_insert_only(lfirst(cell)) && !((Field *) lfirst(cell))->is_key)
			fields = lappend(fields, lfirst(cell));
	differs = psprintf("%s OPERATOR(pg_catalog.<>) %s", written_text(query, fields),
					   stored_text("target", fields));
	return count_offending_rows(query, "''",
								psprintf("%s JOIN %s AS target ON %s", query->from.data,
										 quote_relation(executable->target), matches),
								differs)
		.count;
}

/*
 * A number that each side gives out by itself matches rows that have nothing to do with each other.
 * That does no harm while the target has only copies. Once it has run, a row that differs is one.
 */
static void
check_serial_key(void *argument)
{
	const Prediction *prediction = argument;
	const Executable *executable = prediction->rows->executable;
	const RowQuery *target = row_query_from(prediction->rows, quote_relation(executable->target));
	int64 others = count_offending_rows(target, "''", target->from.data, "true").count -
				   rowstore_count(prediction->old_rows);

	if (catalog_query("SELECT FROM hierroll.pipeline_count WHERE object_id = $1::int AND name = $2",
					  executable->plan->pipeline->object->id_text, executable->name) == NIL)
		others += count_differing(prediction);
	if (others > 0)
		list_problem(
			prediction->rows,
			psprintf("it matches on \"%s\", which the target numbers by itself, and the target "
					 "has %lld other row%s: use matching_field => NULL to keep them apart",
					 ((Field *) prediction->subject)->name, (long long) others,
					 others == 1 ? "" : "s"));
}

static void
check_privilege(const Prediction *prediction, const RowStore *store, AclMode mode, const char *name)
{
	const Executable *executable = prediction->rows->executable;
	bool is_lacking = mode == ACL_DELETE;
	ListCell *cell;

	if (rowstore_count(store) == 0 ||
		pg_class_aclcheck(executable->target, GetUserId(), mode) == ACLCHECK_OK)
		return;
	foreach (cell, written_fields(executable))
	{
		const Field *field = lfirst(cell);

		if (mode == ACL_INSERT || (mode == ACL_UPDATE && !field->is_key && !is_insert_only(field)))
			is_lacking |= pg_attribute_aclcheck(executable->target,
												get_attnum(executable->target, field->name),
												GetUserId(), mode) != ACLCHECK_OK;
	}
	if (is_lacking && (mode != ACL_UPDATE || count_differing(prediction) > 0))
		list_problem(prediction->rows, psprintf("the owner lacks %s on %s", name,
												quote_relation(executable->target)));
}

static void
check_privileges(void *argument)
{
	const Prediction *prediction = argument;
	const Executable *executable = prediction->rows->executable;

	if (inserts_rows(executable))
		check_privilege(prediction, prediction->new_rows, ACL_INSERT, "INSERT");
	if (is_delete(executable))
		check_privilege(prediction, prediction->old_rows, ACL_DELETE, "DELETE");
	else if (prediction->written != prediction->new_rows)
		check_privilege(prediction, prediction->old_rows, ACL_UPDATE, "UPDATE");
}

void
predict_writes(ExecutableRows *rows)
{
	const Executable *executable = rows->executable;
	Prediction prediction = {.rows = rows, .written = rows->taken};
	bool is_split = predict_step(&prediction, split_rows, NULL);
	bool values_fit;
	ListCell *cell;

	if (is_split)
		predict_step(&prediction, check_privileges, NULL);
	if (is_delete(executable))
	{
		if (is_split)
			check_remaining_children(&prediction);
		return;
	}
	values_fit = check_values(&prediction);
	foreach (cell, executable->references)
		if (((Reference *) lfirst(cell))->is_mapped && rowstore_count(prediction.written) > 0)
			predict_step(&prediction, check_parents, lfirst(cell));
	if (!is_split || !values_fit)
		return;
	foreach (cell, executable->key)
	{
		const Field *field = lfirst(cell);

		if (field->is_surrogate && TypeCategory(field->type) == TYPCATEGORY_NUMERIC)
			predict_step(&prediction, check_serial_key, field);
	}
	if (rowstore_count(prediction.written) > 0)
		check_target_constraints(&prediction);
}
