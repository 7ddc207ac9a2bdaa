/*
 * Reads the rows that each executable takes. All are read before the first write, and once, so
 * that parents and children agree even if the source is changing or the criteria are random.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "pg/guc.h"
#include "pg/memory.h"
#include "pg/strings.h"
#include "pipeline/lookup.h"

int
value_number(Executable *executable, SqlExpr *value)
{
	ListCell *cell;

	if (list_member_ptr(executable->late_values, value))
		value = executable->whole_row;
	foreach (cell, executable->values)
		if (same_value(lfirst(cell), value))
			return foreach_current_index(cell) + 1;
	executable->values = lappend(executable->values, value);
	return list_length(executable->values);
}

/* Stored rows and tables just loaded lack statistics, and a bad guess could be quadratic. */
GucScope
plan_linear_joins(void)
{
	GucScope settings = guc_scope_begin();

	prefer_hash_joins();
	guc_set("jit", "off");
	return settings;
}

/* The stored rows that a query mentions. To pass all would be quadratic in the number of tables. */
QueryInputs *
source_inputs(const Pipeline *pipeline, const char *sql)
{
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	ListCell *cell;

	foreach (cell, pipeline->executables)
	{
		const SourceRows *rows = ((Executable *) lfirst(cell))->rows;
		const SourceRows *all_rows = ((Executable *) lfirst(cell))->all_rows;

		if (rows != NULL && strstr(sql, rows->name) != NULL)
			query_add_rows(inputs, rows->name, rows->columns, rows->store);
		if (all_rows != NULL && strstr(sql, all_rows->name) != NULL)
			query_add_rows(inputs, all_rows->name, all_rows->columns, all_rows->store);
	}
	return inputs;
}

void
read_joined(const Executable *executable, const char *sql, RowHandler handler, void *argument)
{
	GucScope settings = plan_linear_joins();

	query_read(sql, source_inputs(executable->pipeline, sql),
			   psprintf("reading %s", executable->name), handler, argument);
	guc_scope_end(settings);
}

/* Its file must outlast the subtransaction in which a validation fills it. */
static Tuplestorestate *
create_store(Pipeline *pipeline)
{
	ResourceOwner current = CurrentResourceOwner;
	Tuplestorestate *store;

	CurrentResourceOwner = pipeline->resource_owner;
	store = tuplestore_begin_heap(false, false,
								  Max(job_work_mem() / list_length(pipeline->executables), 64));
	CurrentResourceOwner = current;
	pipeline->stores = lappend(pipeline->stores, store);
	return store;
}

void
release_rows(Pipeline *pipeline)
{
	ListCell *cell;

	foreach (cell, pipeline->stores)
		tuplestore_end(lfirst(cell));
}

static SourceRows *
create_rows(const Executable *executable, const char *stem)
{
	SourceRows *rows = palloc0(sizeof(SourceRows));
	int count = list_length(executable->values);

	rows->name = psprintf("hierroll_%s_%d", stem, executable->position);
	rows->store = create_store(executable->pipeline);
	rows->columns = CreateTemplateTupleDesc(count + 2);
	for (int i = 1; i <= count; i++)
	{
		const SqlExpr *value = list_nth(executable->values, i - 1);

		TupleDescInitEntry(rows->columns, i, psprintf("v%d", i), value->type, value->typmod, 0);
		TupleDescInitEntryCollation(rows->columns, i, value->collation);
	}
	TupleDescInitEntry(rows->columns, count + 1, "allowed", BOOLOID, -1, 0);
	TupleDescInitEntry(rows->columns, count + 2, "number", INT8OID, -1, 0);
	return rows;
}

/* The query leaves a place for the number. */
static void
store_row(TupleTableSlot *row, void *argument)
{
	SourceRows *rows = argument;

	row->tts_values[rows->columns->natts - 1] = Int64GetDatum(rows->numbered++);
	tuplestore_putvalues(rows->store, rows->columns, row->tts_values, row->tts_isnull);
}

/* With `only`, the values that it does not list are NULL. */
static char *
select_values(const Executable *executable, const Bitmapset *only, const char *criteria)
{
	List *values = NIL;
	ListCell *cell;

	foreach (cell, executable->values)
	{
		int number = foreach_current_index(cell) + 1;

		values = lappend(values, psprintf("%s AS v%d",
										  only && !bms_is_member(number, only)
											  ? "NULL"
											  : ((SqlExpr *) lfirst(cell))->sql,
										  number));
	}
	return psprintf("(SELECT %s FROM %s WHERE %s)", join_strings(values, ", "),
					executable->scope->from, criteria);
}

/* At least one reference is set, and each that is set leads to a taken row. */
static char *
cascade_condition(RowQuery *query)
{
	List *any = NIL;
	List *each = NIL;
	ListCell *cell;
	ListCell *parent;

	foreach (cell, query->executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (reference->cascade_parents == NIL)
			continue;
		foreach (parent, reference->cascade_parents)
			if (((Executable *) lfirst(parent))->rows == NULL)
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

/* Of a referenced_only executable it reads all that meet its own criteria, to be sifted later. */
static void
read_rows(void *argument)
{
	Executable *executable = argument;
	const char *criteria =
		executable->criteria
			? argument_condition(executable->scope, "criteria", executable->criteria)->sql
			: "true";
	RowQuery *query = row_query(executable, select_values(executable, NULL, criteria));
	const char *cascade = cascade_condition(query);
	SourceRows *rows = create_rows(executable, "taken");

	read_joined(executable,
				psprintf("SELECT %s.*, %s, 0\nFROM %s\nWHERE %s", query->alias,
						 executable->referenced_only ? cascade : "true", query->from.data,
						 executable->referenced_only ? "true" : cascade),
				store_row, rows);
	executable->rows = rows;
}

/* Whether a lookup along it can be for a parent that is not taken. */
static bool
may_leave_taken_rows(const Executable *child, const Reference *reference)
{
	if (list_length(reference->cascade_parents) != 1 ||
		linitial(reference->cascade_parents) != reference->parent || child->referenced_only)
		return true;

	/* Within a key, it is also followed from the child's untaken rows. */
	return child->lookup_values != NULL &&
		   list_length(list_difference_ptr(child->key, reference->fields)) <
			   list_length(child->key);
}

static bool
needs_untaken_rows(const Executable *parent)
{
	ListCell *cell;
	ListCell *inner;

	if (parent->criteria == NULL && (parent->referenced_only || takes_all_rows(parent)))
		return false;
	foreach (cell, parent->pipeline->executables)
	{
		foreach (inner, ((Executable *) lfirst(cell))->references)
		{
			const Reference *reference = lfirst(inner);

			if (reference->parent == parent && reference->is_mapped &&
				may_leave_taken_rows(lfirst(cell), reference))
				return true;
		}
	}
	return false;
}

/* A parent that is not taken may be in the target all the same, and then every key is needed. */
static void
read_all_keys(void *argument)
{
	Executable *executable = argument;
	SourceRows *rows;

	if (!needs_untaken_rows(executable))
	{
		rows = palloc(sizeof(SourceRows));
		*rows = *executable->rows;
		rows->name = psprintf("hierroll_all_%d", executable->position);
	}
	else
	{
		rows = create_rows(executable, "all");
		read_joined(executable,
					psprintf("SELECT *, true, 0 FROM %s AS source",
							 select_values(executable, executable->lookup_values, "true")),
					store_row, rows);
	}
	executable->all_rows = rows;
}

static void
need_for_lookups(Executable *parent, SqlExpr *value)
{
	if (value != NULL)
		parent->lookup_values = bms_add_member(parent->lookup_values, value_number(parent, value));
}

static void
list_parent_values(const Executable *child, const Reference *reference)
{
	Executable *parent = reference->parent;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, child->pipeline->executables)
		foreach (inner, supplies_parents(lfirst(cell), reference) ? reference->parent_values : NIL)
			value_number(lfirst(cell), lfirst(inner));
	if (!reference->is_mapped || holds_parent_key(reference))
		return;
	foreach (cell, reference->parent_values)
		need_for_lookups(parent, lfirst(cell));
	foreach (cell, parent->key)
	{
		const Field *field = lfirst(cell);

		need_for_lookups(parent, field->value);
		foreach (inner, field->reference ? field->reference->fields : NIL)
			need_for_lookups(parent, ((Field *) lfirst(inner))->origin);
	}
}

/* Every column that any later query may ask of the stored rows. */
static void
list_values(Executable *executable)
{
	ListCell *cell;
	ListCell *inner;

	foreach (cell, is_delete(executable) ? executable->key : executable->fields)
		if (((Field *) lfirst(cell))->value != NULL)
			value_number(executable, ((Field *) lfirst(cell))->value);
	foreach (cell, executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (reference->parent_values == NIL)
			continue;
		foreach (inner, reference->fields)
			value_number(executable, ((Field *) lfirst(inner))->origin);
		list_parent_values(executable, reference);
	}
}

bool
select_rows(Pipeline *pipeline)
{
	bool complete = true;
	ListCell *cell;

	pipeline->resource_owner = CurrentResourceOwner;
	foreach (cell, pipeline->executables)
		list_values(lfirst(cell));
	foreach (cell, pipeline->reading_order)
		complete &= run_step(lfirst(cell), read_rows);
	foreach (cell, pipeline->executables)
		if (complete && ((Executable *) lfirst(cell))->lookup_values != NULL)
			complete &= run_step(lfirst(cell), read_all_keys);
	keep_referenced_rows(pipeline);
	return complete;
}

void
keep_rows(Executable *executable, const bool *wanted)
{
	SourceRows *rows = executable->rows;
	Tuplestorestate *kept = create_store(executable->pipeline);
	TupleTableSlot *row = MakeSingleTupleTableSlot(rows->columns, &TTSOpsMinimalTuple);

	tuplestore_select_read_pointer(rows->store, 0);
	tuplestore_rescan(rows->store);
	while (tuplestore_gettupleslot(rows->store, true, false, row))
	{
		bool isnull;

		CHECK_FOR_INTERRUPTS();
		if (wanted[DatumGetInt64(slot_getattr(row, rows->columns->natts, &isnull))])
			tuplestore_puttupleslot(kept, row);
	}
	ExecDropSingleTupleTableSlot(row);

	rows->store = kept;
}
