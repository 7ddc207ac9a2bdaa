/* The problems of a pipeline: errors in a run, and rows of hierroll.validate_pipeline. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/attempt.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/lookup.h"

char *
problem_text(const ErrorData *error)
{
	if (error == NULL)
		return NULL;
	return error->detail ? psprintf("%s. %s", error->message, error->detail) : error->message;
}

static void
name_executable(void *argument)
{
	const Executable *executable = argument;

	errcontext("executable \"%s\" of pipeline \"%s\"", executable->name,
			   executable->pipeline->object->name);
}

/* Does some work on an executable. Returns false if it failed, which only a validation survives. */
bool
run_step(Executable *executable, void (*step)(void *))
{
	ErrorContextCallback context = {error_context_stack, name_executable, executable};
	char *problem = NULL;

	error_context_stack = &context;
	if (executable->pipeline->collects_problems)
		problem = problem_text(attempt(step, executable));
	else
		step(executable);
	error_context_stack = context.previous;
	if (problem != NULL)
		executable->problems = lappend(executable->problems, problem);
	return problem == NULL;
}

static void
report(Executable *executable, int code, char *problem, const char *hint)
{
	if (!executable->pipeline->collects_problems)
		ereport(ERROR, errcode(code), errmsg("%s", problem), errhint("%s", hint));
	executable->problems = lappend(executable->problems, problem);
}

static char *
count_text(int64 count)
{
	return psprintf("%lld source row%s", (long long) count, count == 1 ? "" : "s");
}

static char *
key_text(const Executable *executable)
{
	return quote_columns(field_names(executable->key));
}

typedef struct OffendingRows
{
	int64 count;
	char *example;
} OffendingRows;

static void
keep_offending_rows(TupleTableSlot *row, void *argument)
{
	*(OffendingRows *) argument =
		(OffendingRows){DatumGetInt64(row->tts_values[0]),
						row->tts_isnull[1] ? NULL : TextDatumGetCString(row->tts_values[1])};
}

static OffendingRows
count_offending_rows(const Executable *executable, const char *example, const char *from,
					 const char *where)
{
	OffendingRows found;

	read_joined(executable,
				psprintf("SELECT pg_catalog.count(*), pg_catalog.min(%s COLLATE pg_catalog.\"C\") "
						 "FROM %s WHERE %s",
						 example, from, where),
				keep_offending_rows, &found);
	return found;
}

static OffendingRows
count_repeats(const Executable *executable, const char *from, const List *key)
{
	const char *parts = join_strings(key, ", ");

	return count_offending_rows(
		executable, "key",
		psprintf("(SELECT pg_catalog.concat_ws(', ', %s) AS key FROM %s "
				 "WHERE pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0 GROUP BY %s "
				 "HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1) AS repeated",
				 parts, from, parts, parts),
		"true");
}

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
	Executable *executable = argument;
	const Reference *lost = executable->lost_cascade;
	ListCell *cell;

	foreach (cell, executable->fields)
	{
		const Field *field = lfirst(cell);

		if (field->value == NULL &&
			(field->is_key || (field->not_null && !field->has_default && inserts_rows(executable) &&
							   executable->pipeline->collects_problems)))
			report(executable, ERRCODE_INVALID_OBJECT_DEFINITION,
				   psprintf("%s column \"%s\" is unmapped", field->is_key ? "matching" : "required",
							field->name),
				   "Map it with hierroll.set_mapping, or add the table that it refers to.");
	}
	if (lost != NULL && lost->parent == NULL)
		report(executable, ERRCODE_INVALID_OBJECT_DEFINITION,
			   psprintf("criteria cannot pass down through %s, which is not in the pipeline",
						get_rel_name(lost->key->parent)),
			   "Add that table, or give this object criteria of its own: 'true' takes every row.");
	else if (lost != NULL)
		report(executable, ERRCODE_INVALID_OBJECT_DEFINITION,
			   psprintf("criteria cannot pass down from %s, since the source lacks reference (%s)",
						get_rel_name(lost->key->parent), quote_columns(lost->key->columns)),
			   "Map the reference with hierroll.set_mapping.");
}

/* Without an index a run goes ahead, so long as no two rows have one key. */
static void
check_target_key(void *argument)
{
	Executable *executable = argument;
	OffendingRows repeats;

	if (executable->is_unique)
		return;
	repeats = count_repeats(executable, quote_relation(executable->target),
							list_make1(key_text(executable)));
	if (repeats.count > 0 || executable->pipeline->collects_problems)
		report(executable, ERRCODE_CARDINALITY_VIOLATION,
			   psprintf("matching field (%s) is not unique in the target: %s", key_text(executable),
						repeats.count > 0 ? psprintf("several rows have (%s)", repeats.example)
										  : "no unique index covers it"),
			   "Match on a unique key, or remove the repeated rows.");
}

static void
check_null_values(Executable *executable, const List *fields, const char *what)
{
	const RowQuery *query = row_query(executable, executable->rows->name);
	List *tests = NIL;
	ListCell *cell;
	OffendingRows nulls;

	foreach (cell, fields)
		tests = lappend(tests, psprintf("%s IS NOT DISTINCT FROM NULL",
										source_value(query, ((Field *) lfirst(cell))->value)));
	nulls = count_offending_rows(executable, "''", query->from.data, join_strings(tests, " OR "));
	if (nulls.count > 0)
		report(executable, ERRCODE_NULL_VALUE_NOT_ALLOWED,
			   psprintf("%s is NULL in %s", what, count_text(nulls.count)),
			   "Leave those rows out with criteria, or give them a key.");
}

static void
check_null_keys(void *argument)
{
	Executable *executable = argument;

	check_null_values(executable, executable->key,
					  psprintf("the source key for (%s)", key_text(executable)));
}

/* What a run would otherwise find out only on the way. */
static void
check_source_values(void *argument)
{
	Executable *executable = argument;
	RowQuery *query = row_query(executable, executable->rows->name);
	List *key = NIL;
	ListCell *cell;
	ListCell *column;
	OffendingRows repeats;

	forboth (cell, executable->key, column, describe_key(executable)->key)
	{
		const Field *field = lfirst(cell);

		key = lappend(key, field->reference ? source_value(query, field->value)
											: as_column_value(lfirst(column),
															  target_value(query, field, false)));
	}
	repeats = count_repeats(executable, query->from.data, key);
	if (repeats.count > 0)
		executable->problems =
			lappend(executable->problems,
					psprintf("the source key for (%s) is repeated: several rows have (%s)",
							 key_text(executable), repeats.example));

	foreach (cell, executable->fields)
	{
		Field *field = lfirst(cell);

		if (field->not_null && field->value != NULL && !field->is_key &&
			!list_member_ptr(executable->late_values, field->value))
			check_null_values(executable, list_make1(field),
							  psprintf("the value for required column \"%s\"", field->name));
	}
}

static void
check_parents_of(Executable *executable, const Reference *reference)
{
	RowQuery *query = row_query(executable, executable->rows->name);
	char *missing = psprintf("%s AND NOT %s", reference_is_set(query, reference),
							 parent_is_in_target(query, reference));
	List *inserters = NIL;
	ListCell *cell;
	OffendingRows orphans;

	foreach (cell, executable->pipeline->executables)
		if (supplies_parents(lfirst(cell), reference) && inserts_rows((Executable *) lfirst(cell)))
			inserters = lappend(inserters, lfirst(cell));
	if (inserters != NIL)
		missing =
			psprintf("%s AND NOT %s", missing, parent_is_taken(query, reference, inserters, false));
	orphans = count_offending_rows(executable, reference_text(query, reference), query->from.data,
								   missing);
	if (orphans.count > 0)
		executable->problems = lappend(
			executable->problems,
			psprintf("missing parent in %s for %s, such as (%s)=(%s): %s", reference->parent->name,
					 count_text(orphans.count), quote_columns(reference->key->columns),
					 orphans.example, reference->may_be_null ? "left NULL" : "required"));
}

static void
check_parents(void *argument)
{
	Executable *executable = argument;
	ListCell *cell;

	foreach (cell, executable->references)
		if (((Reference *) lfirst(cell))->is_mapped)
			check_parents_of(executable, lfirst(cell));
}

/* Reads the rows, and raises or collects what is wrong with them. */
void
select_and_check(Pipeline *pipeline)
{
	bool complete = true;
	ListCell *cell;

	foreach (cell, pipeline->executables)
	{
		run_step(lfirst(cell), check_mappings);
		run_step(lfirst(cell), check_target_key);
		complete &= key_is_mapped(lfirst(cell));
	}
	complete &= select_rows(pipeline);
	foreach (cell, pipeline->executables)
	{
		Executable *executable = lfirst(cell);

		if (executable->rows == NULL || !key_is_mapped(executable))
			continue;
		run_step(executable, check_null_keys);
		if (!pipeline->collects_problems || is_delete(executable))
			continue;
		run_step(executable, check_source_values);
		if (complete)
			run_step(executable, check_parents);
	}
}
