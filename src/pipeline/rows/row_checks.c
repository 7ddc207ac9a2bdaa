/* Reads a plan's rows, and finds what is wrong with the plan or with them. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/row_checks.h"
#include "pipeline/rows/source_rows.h"
#include "pipeline/rows/step.h"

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
count_offending_rows(const RowQuery *query, const char *example, const char *from,
					 const char *where)
{
	OffendingRows found;

	row_query_read(
		query,
		psprintf("SELECT pg_catalog.count(*), pg_catalog.min(%s COLLATE pg_catalog.\"C\") "
				 "FROM %s WHERE %s",
				 example, from, where),
		keep_offending_rows, &found);
	return found;
}

static OffendingRows
count_repeats(const RowQuery *query, const List *key)
{
	const char *parts = join_strings(key, ", ");

	return count_offending_rows(
		query, "key",
		psprintf("(SELECT pg_catalog.concat_ws(', ', %s) AS key FROM %s "
				 "WHERE pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0 GROUP BY %s "
				 "HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1) AS repeated",
				 parts, query->from.data, parts, parts),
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
	}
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

/*
 * A run goes ahead without a unique index on the matching field, so long as no two target rows have
 * one key.
 */
static void
check_target_key(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	OffendingRows repeats;

	if (columns_are_unique(executable->target, field_names(executable->key)))
		return;
	repeats = count_repeats(row_query_from(rows, quote_relation(executable->target)),
							list_make1(key_text(executable)));
	if (repeats.count > 0 ||
		(rows->pipeline_rows->collects_problems && !executable->has_unique_index))
		raise_or_list(
			rows, ERRCODE_CARDINALITY_VIOLATION,
			psprintf("matching field (%s) is not unique in the target: %s", key_text(executable),
					 repeats.count > 0 ? psprintf("several rows have (%s)", repeats.example)
									   : "no unique index covers it"),
			"Match on a unique key, or remove the repeated rows.");
}

static void
check_null_values(ExecutableRows *rows, const List *fields, const char *what)
{
	const RowQuery *query = row_query(rows, rows->taken);
	List *tests = NIL;
	ListCell *cell;
	OffendingRows nulls;

	foreach (cell, fields)
		tests = lappend(tests, psprintf("%s IS NOT DISTINCT FROM NULL",
										source_value(query, ((Field *) lfirst(cell))->value)));
	nulls = count_offending_rows(query, "''", query->from.data, join_strings(tests, " OR "));
	if (nulls.count > 0)
		raise_or_list(rows, ERRCODE_NULL_VALUE_NOT_ALLOWED,
					  psprintf("%s is NULL in %s", what, count_text(nulls.count)),
					  "Leave those rows out with criteria, or give them a key.");
}

static void
check_null_keys(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;

	check_null_values(rows, executable->key,
					  psprintf("the source key for (%s)", key_text(executable)));
}

/* Finds repeated keys and missing values, which a run would meet only as it writes. */
static void
check_source_values(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	RowQuery *query = row_query(rows, rows->taken);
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
	repeats = count_repeats(query, key);
	if (repeats.count > 0)
		list_problem(rows, psprintf("the source key for (%s) is repeated: several rows have (%s)",
									key_text(executable), repeats.example));

	foreach (cell, executable->fields)
	{
		Field *field = lfirst(cell);

		if (field->not_null && field->value != NULL && !field->is_key &&
			!list_member_ptr(executable->late_values, field->value))
			check_null_values(rows, list_make1(field),
							  psprintf("the value for required column \"%s\"", field->name));
	}
}

/* A parent is missing if it is neither in the target nor among the rows that will be inserted. */
static void
check_parents_of(ExecutableRows *rows, const Reference *reference)
{
	RowQuery *query = row_query(rows, rows->taken);
	char *missing = psprintf("%s AND NOT %s", reference_is_set(query, reference),
							 parent_is_in_target(query, reference));
	List *inserters = NIL;
	ListCell *cell;
	OffendingRows orphans;

	foreach (cell, rows->executable->plan->executables)
		if (supplies_parents(lfirst(cell), reference) && inserts_rows(lfirst(cell)))
			inserters = lappend(inserters, lfirst(cell));
	if (inserters != NIL)
		missing =
			psprintf("%s AND NOT %s", missing, parent_is_taken(query, reference, inserters, false));
	orphans =
		count_offending_rows(query, reference_text(query, reference), query->from.data, missing);
	if (orphans.count > 0)
		list_problem(rows, psprintf("missing parent in %s for %s, such as (%s)=(%s): %s",
									reference->parent->name, count_text(orphans.count),
									quote_columns(reference->key->columns), orphans.example,
									reference->may_be_null ? "left NULL" : "required"));
}

static void
check_parents(void *argument)
{
	ExecutableRows *rows = argument;
	ListCell *cell;

	foreach (cell, rows->executable->references)
		if (((Reference *) lfirst(cell))->is_mapped)
			check_parents_of(rows, lfirst(cell));
}

void
read_and_check_rows(PipelineRows *pipeline_rows)
{
	bool complete = true;
	ListCell *cell;

	foreach (cell, pipeline_rows->plan->executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		run_step(rows, check_mappings, rows);
		run_step(rows, check_target_key, rows);
		complete &= key_is_mapped(rows->executable);
	}
	complete &= read_source_rows(pipeline_rows);
	Assert(complete || pipeline_rows->collects_problems);
	foreach (cell, pipeline_rows->plan->executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		if (rows->taken == NULL || !key_is_mapped(rows->executable))
			continue;
		run_step(rows, check_null_keys, rows);
		if (!pipeline_rows->collects_problems || is_delete(rows->executable))
			continue;
		run_step(rows, check_source_values, rows);
		if (complete)
			run_step(rows, check_parents, rows);
	}
}
