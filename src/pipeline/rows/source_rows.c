/*
 * Reads the rows that each executable takes. All are read before the first write, and once, so
 * that parents and children agree even if the source is changing or the criteria are random.
 */
#include "postgres.h"

#include "pg/strings.h"
#include "pipeline/rows/kept_values.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/referenced_only.h"
#include "pipeline/rows/shared_keys.h"
#include "pipeline/rows/source_rows.h"
#include "pipeline/rows/step.h"

/* The query leaves its last column for the row's number. */
static void
store_row(TupleTableSlot *row, void *argument)
{
	RowStore *store = argument;

	Assert(row->tts_nvalid == store->columns->natts);
	row->tts_values[store->columns->natts - 1] = Int64GetDatum(rowstore_count(store));
	rowstore_add(store, row->tts_values, row->tts_isnull);
}

/* Returns a FROM item over the source. With `only`, the values that it does not list are NULL. */
static char *
select_values(const ExecutableRows *rows, const Bitmapset *only, const char *criteria)
{
	List *values = NIL;
	ListCell *cell;

	foreach (cell, rows->values)
	{
		int number = foreach_current_index(cell) + 1;

		values = lappend(values, psprintf("%s AS v%d",
										  only && !bms_is_member(number, only)
											  ? "NULL"
											  : ((SqlExpr *) lfirst(cell))->sql,
										  number));
	}
	return psprintf("(SELECT %s FROM %s WHERE %s)", join_strings(values, ", "),
					rows->executable->scope->from, criteria);
}

/*
 * Criteria reach a row if at least one of the references that carry them is set, and each that is
 * set leads to a taken row.
 */
static char *
cascade_condition(RowQuery *query)
{
	List *any = NIL;
	List *each = NIL;
	ListCell *cell;
	ListCell *parent;

	foreach (cell, query->rows->executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (reference->cascade_parents == NIL)
			continue;
		foreach (parent, reference->cascade_parents)
			if (rows_of(query->rows->pipeline_rows, lfirst(parent))->taken == NULL)
				ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("its rows depend on those of \"%s\", which could not be read",
							   ((Executable *) lfirst(parent))->name));
		any = lappend(any, parent_is_taken(query, reference, reference->cascade_parents, true));
		each = lappend(each, psprintf("(%s OR NOT %s)", (char *) llast(any),
									  reference_is_set(query, reference)));
	}
	if (list_length(any) <= 1)
		return any ? linitial(any) : "true";
	return psprintf("((%s) AND %s)", join_strings(any, " OR "), join_strings(each, " AND "));
}

/* A referenced_only executable gets all the rows that meet its own criteria, to be sifted later. */
static void
read_taken_rows(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	const char *asked = executable->request->criteria;
	const char *criteria =
		asked ? argument_condition(executable->scope, "criteria", asked)->sql : "true";
	RowQuery *query = row_query_from(rows, select_values(rows, NULL, criteria));
	const char *cascade = cascade_condition(query);
	RowStore *store = create_store(rows);

	row_query_read(query,
				   psprintf("SELECT %s.*, %s, 0\nFROM %s\nWHERE %s", query->alias,
							executable->referenced_only ? cascade : "true", query->from.data,
							executable->referenced_only ? "true" : cascade),
				   store_row, store);
	rows->taken = store;
	rows->numbered = rowstore_count(store);
}

/* Can a lookup along the reference be for a parent that is not taken? */
static bool
may_leave_taken_rows(const ExecutableRows *rows, const Reference *reference)
{
	const Executable *child = rows->executable;

	if (list_length(reference->cascade_parents) != 1 ||
		linitial(reference->cascade_parents) != reference->parent || child->referenced_only)
		return true;

	/* A reference within the child's key is also followed from the child's untaken rows. */
	return rows->lookup_values != NULL &&
		   list_length(list_difference_ptr(child->key, reference->fields)) <
			   list_length(child->key);
}

static bool
needs_untaken_rows(const ExecutableRows *rows)
{
	const Executable *parent = rows->executable;
	ListCell *cell;
	ListCell *inner;

	if (parent->request->criteria == NULL && (parent->referenced_only || takes_all_rows(parent)))
		return false;
	foreach (cell, parent->plan->executables)
	{
		foreach (inner, ((Executable *) lfirst(cell))->references)
		{
			const Reference *reference = lfirst(inner);

			if (reference->parent == parent && reference->is_mapped &&
				may_leave_taken_rows(rows_of(rows->pipeline_rows, lfirst(cell)), reference))
				return true;
		}
	}
	return false;
}

/* A parent that is not taken may be in the target all the same, and then every key is needed. */
static void
read_lookup_rows(void *argument)
{
	ExecutableRows *rows = argument;
	RowQuery *query;
	RowStore *store;

	Assert(rows->taken != NULL);
	if (!needs_untaken_rows(rows))
	{
		rows->lookup_rows = rows->taken;
		return;
	}
	query = row_query_from(rows, select_values(rows, rows->lookup_values, "true"));
	store = create_store(rows);
	row_query_read(query,
				   psprintf("SELECT *, true, 0 FROM (%s) identified", identified_rows_query(query)),
				   store_row, store);
	rows->lookup_rows = store;
}

bool
read_source_rows(PipelineRows *pipeline_rows)
{
	bool complete = true;
	ListCell *cell;

	choose_kept_values(pipeline_rows);
	foreach (cell, pipeline_rows->plan->reading_order)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		complete &= run_step(rows, read_taken_rows, rows);
	}

	/* The lookup rows come before the sifting, since they may be the unsifted rows themselves. */
	foreach (cell, pipeline_rows->plan->executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		if (complete && rows->lookup_values != NULL)
			complete = run_step(rows, read_lookup_rows, rows);
	}
	keep_referenced_rows(pipeline_rows);
	return complete;
}
