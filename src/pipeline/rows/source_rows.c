/*
 * Reads the rows that each executable takes. All are read before the first write, and once, so
 * that parents and children agree even if the source is changing or the criteria are random.
 *
 * It goes down from the criteria to the rows that they reach, and up from those to the parents that
 * they name. Only these candidates are read, and the taken rows are picked from them.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/strings.h"
#include "pipeline/rows/kept_values.h"
#include "pipeline/rows/named_parents.h"
#include "pipeline/rows/shared_keys.h"
#include "pipeline/rows/source_links.h"
#include "pipeline/rows/source_query.h"
#include "pipeline/rows/source_rows.h"
#include "pipeline/rows/standing.h"
#include "pipeline/rows/step.h"
#include "pipeline/rows/taken_rows.h"

/* Returns a condition that an index on the reference can serve, or NULL. */
static char *
lists_parents(RowQuery *query, const Reference *reference)
{
	List *tests = NIL;
	ListCell *cell;

	for (int part = 0; part < list_length(reference->fields); part++)
	{
		List *columns = NIL;
		char *test;

		foreach (cell, reference->cascade_parents)
		{
			const ExecutableRows *parent = rows_of(query->rows->pipeline_rows, lfirst(cell));
			StoreColumn *column = palloc(sizeof(StoreColumn));

			*column = (StoreColumn){parent->candidates,
									value_number(parent, list_nth(reference->parent_values, part))};
			columns = lappend(columns, column);
		}
		test = listed_values_condition(query, ((Field *) list_nth(reference->fields, part))->origin,
									   columns);
		if (test != NULL)
			tests = lappend(tests, test);
	}
	return tests ? join_strings(tests, " AND ") : NULL;
}

/* Criteria reach a row if one of the references that carry them leads to a row that they reach. */
static char *
cascade_condition(RowQuery *query)
{
	List *joined = NIL;
	List *listed = NIL;
	ListCell *cell;
	ListCell *parent;

	foreach (cell, cascading_references(query->rows->executable))
	{
		const Reference *reference = lfirst(cell);

		foreach (parent, reference->cascade_parents)
			if (rows_of(query->rows->pipeline_rows, lfirst(parent))->candidates == NULL)
				refuse_unread(lfirst(parent));
		joined = lappend(joined, parent_is_taken(query, reference, reference->cascade_parents));
		listed = lappend(listed, lists_parents(query, reference));
	}
	if (joined == NIL)
		return "true";
	if (list_member_ptr(listed, NULL))
		return join_strings(joined, " OR ");
	return psprintf("(%s) AND (%s)", join_strings(listed, " OR "), join_strings(joined, " OR "));
}

/* Until the taken rows are picked, all that are reached count as taken. */
static void
read_reached_rows(void *argument)
{
	ExecutableRows *rows = argument;
	RowQuery *query =
		source_query(rows, rows->deferred_values, "true", criteria_sql(rows->executable));
	RowStore *store = create_store(rows);

	if (reads_reached_rows(rows->executable))
	{
		const char *cascade = cascade_condition(query);

		row_query_read(
			query,
			psprintf("SELECT %s.*, 0\nFROM %s\nWHERE %s", query->alias, query->from.data, cascade),
			store_row, store);
	}
	rows->candidates = rows->taken = store;
	rows->reached = rowstore_count(store);
}

/* Puts the taken rows in the source's order, and numbers them anew. */
static void
sort_taken_rows(void *argument)
{
	ExecutableRows *rows = argument;
	RowQuery *query = row_query(rows, rows->taken);
	RowStore *store = create_store(rows);
	List *order = NIL;
	ListCell *cell;

	foreach (cell, rows->place)
		order = lappend(order, source_value(query, lfirst(cell)));

	row_query_read(
		query,
		psprintf("SELECT * FROM %s ORDER BY %s", query->from.data, join_strings(order, ", ")),
		store_row, store);
	rows->taken = store;
}

/* The expressions read the kept columns under their own names, in place of the source. */
static void
compute_deferred_values(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	RowQuery *query = row_query(rows, rows->taken);
	RowStore *store = create_store(rows);
	List *columns = list_make1("number AS hierroll_number");
	List *values = NIL;

	for (int number = 1; number <= list_length(rows->values); number++)
	{
		const SqlExpr *value = list_nth(rows->values, number - 1);
		const char *name = value_column_name(executable->source, value);

		if (name != NULL)
			columns = lappend(columns, psprintf("v%d AS %s", number, quote_identifier(name)));
		columns = lappend(columns, psprintf("v%1$d AS hierroll_v%1$d", number));
		values = lappend(values, bms_is_member(number, rows->deferred_values)
									 ? unconstify(char *, value->sql)
									 : psprintf("hierroll_v%d", number));
	}
	rows->taken = NULL;
	row_query_read(query,
				   psprintf("SELECT %s, true, hierroll_number FROM (SELECT %s FROM %s) AS %s",
							join_strings(values, ", "), join_strings(columns, ", "),
							query->from.data, quote_identifier(executable->scope->alias)),
				   rowstore_add_slot, store);
	rows->taken = store;
}

/* A parent that is not taken may be in the target all the same. */
static void
read_lookup_rows(void *argument)
{
	ExecutableRows *rows = argument;
	RowQuery *query;
	RowStore *store;

	if (rowstore_count(rows->taken) == rowstore_count(rows->candidates))
	{
		rows->lookup_rows = rows->taken;
		return;
	}
	if (is_remembered(rows->executable) || index_rules_out_sharing(rows->executable))
	{
		rows->lookup_rows = rows->candidates;
		return;
	}
	query = source_query(
		rows,
		bms_del_members(bms_add_range(NULL, 1, list_length(rows->values)), rows->lookup_values),
		"true", "true");
	store = create_store(rows);
	row_query_read(query,
				   psprintf("SELECT *, true, 0 FROM (%s) identified", identified_rows_query(query)),
				   store_row, store);
	rows->lookup_rows = store;
}

void
read_source_rows(PipelineRows *pipeline_rows)
{
	ListCell *cell;

	choose_kept_values(pipeline_rows);
	foreach (cell, pipeline_rows->plan->reading_order)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		run_step(rows, read_reached_rows, rows);
	}
	read_named_parents(pipeline_rows);
	pick_taken_rows(pipeline_rows);
	foreach (cell, pipeline_rows->plan->executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		if (rows->taken != NULL && rows->place != NIL && rowstore_count(rows->taken) > 1 &&
			rowstore_count(rows->candidates) > rows->reached)
			run_step(rows, sort_taken_rows, rows);
		if (rows->taken != NULL && rows->deferred_values != NULL)
			run_step(rows, compute_deferred_values, rows);
		if (rows->taken != NULL && rows->lookup_values != NULL)
			run_step(rows, read_lookup_rows, rows);
	}
}
