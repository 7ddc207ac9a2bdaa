/* Reads a plan's rows, and finds what is wrong with the plan or with them. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"
#include "pipeline/plan/undeclared.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/offending_rows.h"
#include "pipeline/rows/old_rows.h"
#include "pipeline/rows/pair_table.h"
#include "pipeline/rows/predict.h"
#include "pipeline/rows/remembered.h"
#include "pipeline/rows/row_checks.h"
#include "pipeline/rows/shared_keys.h"
#include "pipeline/rows/source_rows.h"
#include "pipeline/rows/step.h"

static bool
key_is_mapped(const Executable *executable)
{
	ListCell *cell;

	foreach (cell, executable->key)
		if (((Field *) lfirst(cell))->value == NULL)
			return false;
	return true;
}

/* A trigger may fill a required column, so a run leaves that to the table's own constraint. */
static void
check_mappings(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	const Reference *lost = executable->lost_cascade;
	ListCell *cell;

	foreach (cell, executable->fields)
	{
		const Field *field = lfirst(cell);

		if (field->value == NULL &&
			(field->is_key || (field->not_null && !field->has_default && inserts_rows(executable) &&
							   rows->pipeline_rows->collects_problems)))
			raise_or_list(rows, ERRCODE_INVALID_OBJECT_DEFINITION,
						  psprintf("%s column \"%s\" is unmapped",
								   field->is_key ? "matching" : "required", field->name),
						  "Map it with hierroll.set_mapping, or add the table that it refers to.");
		if (field->likely_parent != NULL)
			raise_or_list(rows, ERRCODE_INVALID_OBJECT_DEFINITION,
						  undeclared_problem(executable, field), UNDECLARED_HINT);
	}
	if (rows->pipeline_rows->collects_problems && starts_cascade(executable) &&
		!passes_criteria_down(executable))
		list_problem(rows, "its criteria cascade to nothing: no other table of the pipeline is "
						   "known to refer to it");
	if (lost != NULL && lost->parent == NULL)
		raise_or_list(
			rows, ERRCODE_INVALID_OBJECT_DEFINITION,
			psprintf("criteria cannot pass down through %s, which is not in the pipeline",
					 get_rel_name(lost->key->parent)),
			"Add that table, or give this object criteria of its own: 'true' takes every row.");
	else if (lost != NULL)
		raise_or_list(
			rows, ERRCODE_INVALID_OBJECT_DEFINITION,
			psprintf("criteria cannot pass down from %s, since the source lacks reference (%s)",
					 get_rel_name(lost->key->parent), quote_columns(lost->key->columns)),
			"Map the reference with hierroll.set_mapping.");
}

/* A run goes ahead without a unique index, so long as no two target rows have one key or id. */
static void
check_target_key(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	const List *names = field_names(identifying_fields(executable));
	const RowQuery *query;
	OffendingRows repeats;

	if (names == NIL || columns_are_unique(executable->target, names))
		return;
	query = row_query_from(rows, quote_relation(executable->target));
	repeats = count_repeats(query, column_values(query->alias, names), false);
	if (repeats.count > 0 || (rows->pipeline_rows->collects_problems && executable->key != NIL &&
							  !executable->has_unique_index))
		raise_or_list(rows, ERRCODE_CARDINALITY_VIOLATION,
					  psprintf("%s (%s) is not unique in the target: %s",
							   executable->key ? "matching field" : "row id", quote_columns(names),
							   repeats.count > 0
								   ? psprintf("several rows have (%s)", repeats.example)
								   : "no unique index covers it"),
					  "Match on a unique key, or remove the repeated rows.");
}

/* Returns the values that tell the source's rows apart. */
static List *
source_key(const Executable *executable)
{
	List *values = list_copy(executable->source_id);
	ListCell *cell;

	foreach (cell, executable->key)
		values = lappend(values, ((Field *) lfirst(cell))->value);
	return values;
}

static char *
source_key_text(const Executable *executable)
{
	return psprintf("the source key for (%s)",
					quote_columns(field_names(identifying_fields(executable))));
}

static void
check_null_keys(void *argument)
{
	ExecutableRows *rows = argument;
	int64 nulls = count_nulls(row_query(rows, rows->taken), source_key(rows->executable));

	if (nulls > 0)
		raise_or_list(
			rows, ERRCODE_NULL_VALUE_NOT_ALLOWED,
			psprintf("%s is NULL in %s", source_key_text(rows->executable), count_text(nulls)),
			"Leave those rows out with criteria, or give them a key.");
}

static bool
source_id_is_unique(const Executable *executable)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, executable->source_id)
		columns = lappend(columns,
						  unconstify(char *, value_column_name(executable->source, lfirst(cell))));
	return !list_member_ptr(columns, NULL) && columns_are_unique(executable->source, columns);
}

static void
check_repeated_keys(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	RowQuery *query = row_query(rows, rows->taken);
	List *key =
		is_remembered(executable) ? list_make1(source_id_text(query)) : comparable_key(query);
	OffendingRows repeats = count_repeats(query, key, false);

	if (repeats.count > 0)
		raise_or_list(rows, ERRCODE_CARDINALITY_VIOLATION,
					  psprintf("%s is repeated: several rows have (%s)",
							   source_key_text(executable), repeats.example),
					  "Add the object with a source_key that no two rows share.");
}

/* A run leaves a repeated matching value to the writeback, which finds it at less cost. */
static void
check_source_key(ExecutableRows *rows)
{
	const Executable *executable = rows->executable;

	run_step(rows, check_null_keys, rows);
	if (!is_delete(executable) &&
		(is_remembered(executable)
			 ? !source_id_is_unique(executable)
			 : executable->key != NIL && rows->pipeline_rows->collects_problems))
		run_step(rows, check_repeated_keys, rows);
}

/* Returns the parts of a copy's id that follow the source, and can change while its row stays. */
static List *
changeable_id_fields(const Executable *executable)
{
	List *source_id = NIL;
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, executable->source_id)
		source_id = lappend(source_id, unconstify(char *, ((SqlExpr *) lfirst(cell))->sql));
	foreach (cell, executable->target_id)
	{
		Field *field = lfirst(cell);

		if (field->value != NULL && (field->is_copied || field->lookups != NIL) &&
			find_string(source_id, field->value->sql) < 0)
			fields = lappend(fields, field);
	}
	return fields;
}

/* The memory and the children know a copy by its id, so an update cannot change that. */
static void
check_ids_stay(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	const List *fields = changeable_id_fields(executable);
	RowQuery *query;
	const char *own;
	const char *written;
	OffendingRows changed;

	if (fields == NIL || !rows->remembered->has_old_pairs)
		return;
	query = row_query(rows, rows->taken);
	own = own_target_value(query, linitial(fields));
	written = written_text(query, fields);
	changed = count_offending_rows(
		query, example_text(column_values(query->own_alias, field_names(executable->target_id))),
		query->from.data,
		psprintf("%s IS DISTINCT FROM NULL AND %s OPERATOR(pg_catalog.<>) %s", own, written,
				 stored_text(query->own_alias, fields)));
	if (changed.count > 0)
		raise_or_list(rows, ERRCODE_FEATURE_NOT_SUPPORTED,
					  psprintf("the key of the copy would change for %s, such as (%s)=(%s)",
							   count_text(changed.count),
							   quote_columns(field_names(executable->target_id)), changed.example),
					  "Delete those copies from the target, and the next run inserts them anew.");
}

static bool
updates_copies(const Executable *executable)
{
	return is_remembered(executable) && executable->request->partial_key == NIL &&
		   !is_delete(executable) && executable->request->action != WRITE_INSERT;
}

void
read_and_check_rows(PipelineRows *pipeline_rows)
{
	List *readable = NIL;
	ListCell *cell;

	foreach (cell, pipeline_rows->plan->executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		run_step(rows, check_mappings, rows);
		run_step(rows, check_target_key, rows);
		if (is_remembered(rows->executable) && !run_step(rows, read_remembered, rows))
			rows->remembered = NULL;
		else if (key_is_mapped(rows->executable))
			readable = lappend(readable, rows);
	}
	read_source_rows(pipeline_rows);
	foreach (cell, readable)
	{
		ExecutableRows *rows = lfirst(cell);

		if (rows->taken == NULL)
			continue;
		check_source_key(rows);
		if (is_remembered(rows->executable) && rows->executable->request->partial_key != NIL)
			run_step(rows, match_on_partial_key, rows);
	}
	foreach (cell, readable)
	{
		ExecutableRows *rows = lfirst(cell);

		if (rows->taken != NULL && updates_copies(rows->executable))
			run_step(rows, check_ids_stay, rows);
		if (rows->taken != NULL && pipeline_rows->collects_problems)
			predict_writes(rows);
	}
}
