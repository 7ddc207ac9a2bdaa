/*
 * Adds to the candidates the parents that they name.
 *
 * Each round follows the references of the rows that are new since the last, children first, so one
 * round does for tables without loops. A long chain of rows would take a round for each link, and a
 * table without an index a scan for each reference. Such a table is read whole instead.
 */
#include "postgres.h"

#include "catalog/pg_am_d.h"
#include "catalog/pg_class.h"
#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/named_parents.h"
#include "pipeline/rows/source_query.h"
#include "pipeline/rows/step.h"

#define MAX_ROUNDS 32
#define MAX_SCANS 3

/* How far the reading of one executable has come. */
typedef struct ParentReading
{
	int64 followed; /* the rows before this number have their parents */
	int scans;
	List *read_whole; /* of Reference: every row that one of these can name is there */
} ParentReading;

typedef struct Fetch
{
	const ExecutableRows *child;
	ExecutableRows *parent;
	const Reference *reference;
	int64 first_row;
	int round;
	ParentReading *reading; /* the parent's */
} Fetch;

static bool
is_read_whole(const ParentReading *reading, const Reference *reference)
{
	ListCell *cell;

	foreach (cell, reading->read_whole)
		if (same_expressions(((Reference *) lfirst(cell))->parent_values, reference->parent_values))
			return true;
	return false;
}

/* Returns the distinct values by which the child's new rows name parents that are not there yet. */
static RowStore *
find_wanted(const Fetch *fetch)
{
	const Reference *reference = fetch->reference;
	RowStore *wanted =
		create_other_store(fetch->child->pipeline_rows, comparable_columns(reference));
	RowQuery *child = row_query(fetch->child, fetch->child->candidates);
	const RowQuery *parent = row_query(fetch->parent, fetch->parent->candidates);
	const char *sql =
		psprintf("SELECT DISTINCT %s FROM %s WHERE %s.number OPERATOR(pg_catalog.>=) %lld AND %s "
				 "AND NOT EXISTS (SELECT FROM %s WHERE %s)",
				 join_strings(comparable_origins(child, reference), ", "), child->from.data,
				 child->alias, (long long) fetch->first_row, reference_is_set(child, reference),
				 nested_from(child, parent), names_parent(child, reference, parent));

	row_query_read(child, sql, rowstore_add_slot, wanted);
	return wanted;
}

/* Returns the same values of the parents that are there. */
static RowStore *
find_present(const Fetch *fetch)
{
	RowStore *present =
		create_other_store(fetch->child->pipeline_rows, comparable_columns(fetch->reference));
	const RowQuery *parent = row_query(fetch->parent, fetch->parent->candidates);

	row_query_read(parent,
				   psprintf("SELECT %s FROM %s",
							join_strings(comparable_parent_values(parent, fetch->reference), ", "),
							parent->from.data),
				   rowstore_add_slot, present);
	return present;
}

/* A view or a foreign table may well have an index behind it. */
static bool
may_have_index(Oid source, const SqlExpr *value)
{
	const char *column = value_column_name(source, value);
	char relkind = get_rel_relkind(source);

	return column != NULL && (relkind == RELKIND_VIEW || relkind == RELKIND_FOREIGN_TABLE ||
							  column_leads_index(source, column, BTREE_AM_OID));
}

static char *
is_among(RowQuery *source, const Reference *reference, RowStore *keys)
{
	return psprintf("EXISTS (SELECT FROM %s WHERE %s)", use_store(source, keys),
					sides_equal(reference, comparable_parent_values(source, reference),
								comparable_names(keys->name, reference)));
}

/* Returns the condition for the source rows to add, and notes how they were looked for. */
static char *
fetch_condition(const Fetch *fetch, RowQuery *source, RowStore *wanted)
{
	const Reference *reference = fetch->reference;
	List *tests = NIL;
	bool is_indexed = false;
	ListCell *cell;

	foreach (cell, reference->parent_values)
	{
		StoreColumn column = {wanted, foreach_current_index(cell) + 1};
		char *listed = listed_values_condition(source, lfirst(cell), list_make1(&column));

		if (listed == NULL)
			continue;
		tests = lappend(tests, listed);
		is_indexed |= may_have_index(fetch->parent->executable->source, lfirst(cell));
	}
	if (fetch->round <= MAX_ROUNDS && (is_indexed || ++fetch->reading->scans <= MAX_SCANS))
		return join_strings(lappend(tests, is_among(source, reference, wanted)), " AND ");

	fetch->reading->read_whole =
		lappend(fetch->reading->read_whole, unconstify(Reference *, reference));
	return psprintf("pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0 AND NOT %s",
					join_strings(comparable_parent_values(source, reference), ", "),
					is_among(source, reference, find_present(fetch)));
}

/* Random criteria must not get a second chance with a row that they have passed over. */
static const char *
allowed_sql(const Executable *parent)
{
	if (cascading_references(parent) == NIL && (!parent->referenced_only || starts_cascade(parent)))
		return "false";
	return criteria_sql(parent);
}

static void
fetch_parents(void *argument)
{
	const Fetch *fetch = argument;
	ExecutableRows *parent = fetch->parent;
	RowStore *wanted = find_wanted(fetch);

	if (rowstore_count(wanted) > 0)
	{
		RowQuery *source =
			source_query(parent, parent->deferred_values, allowed_sql(parent->executable), "true");
		const char *condition = fetch_condition(fetch, source, wanted);

		row_query_read(source,
					   psprintf("SELECT *, 0 FROM %s WHERE %s", source->from.data, condition),
					   store_row, parent->candidates);
	}
	rowstore_end(wanted);
}

/* A parent with mere criteria of its own matters only if a lookup needs its source row. */
static bool
needs_parents(const Reference *reference, const Executable *parent)
{
	if (!supplies_parents(parent, reference) || takes_all_rows(parent))
		return false;
	if (list_member_ptr(reference->cascade_parents, parent))
		return true;
	return reference->is_mapped && (parent->referenced_only || starts_cascade(parent) ||
									cascading_references(parent) != NIL ||
									(parent == reference->parent && !holds_parent_key(reference)));
}

static void
follow_reference(Fetch fetch, ParentReading *reading)
{
	PipelineRows *pipeline_rows = fetch.child->pipeline_rows;
	const List *cascade_parents = fetch.reference->cascade_parents;
	int64 first_row = fetch.first_row;
	ListCell *cell;

	foreach (cell, pipeline_rows->plan->executables)
	{
		const Executable *parent = lfirst(cell);

		fetch.parent = rows_of(pipeline_rows, parent);
		fetch.reading = &reading[parent->position];
		fetch.first_row = first_row;

		/* The rows that were reached by this reference alone have their parents. */
		if (list_length(cascade_parents) == 1 && linitial(cascade_parents) == parent &&
			list_length(cascading_references(fetch.child->executable)) == 1)
			fetch.first_row = Max(first_row, fetch.child->reached);
		if (fetch.child->candidates != NULL && fetch.parent->candidates != NULL &&
			needs_parents(fetch.reference, parent) &&
			fetch.first_row < rowstore_count(fetch.child->candidates) &&
			!is_read_whole(fetch.reading, fetch.reference) &&
			!run_step(fetch.parent, fetch_parents, &fetch))
			fetch.parent->candidates = NULL;
	}
}

void
read_named_parents(PipelineRows *pipeline_rows)
{
	const List *executables = pipeline_rows->plan->executables;
	ParentReading *reading = palloc0(list_length(executables) * sizeof(ParentReading));
	bool has_followed = true;
	ListCell *cell;

	for (int round = 1; has_followed; round++)
	{
		has_followed = false;
		for (int i = list_length(executables) - 1; i >= 0; i--)
		{
			const ExecutableRows *child = rows_of(pipeline_rows, list_nth(executables, i));
			ParentReading *own = &reading[child->executable->position];
			Fetch fetch = {.child = child, .first_row = own->followed, .round = round};

			if (child->candidates == NULL || own->followed == rowstore_count(child->candidates))
				continue;
			own->followed = rowstore_count(child->candidates);
			has_followed = true;
			foreach (cell, child->executable->references)
			{
				fetch.reference = lfirst(cell);
				follow_reference(fetch, reading);
			}
		}
	}
}
