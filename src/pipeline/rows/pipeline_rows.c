/* Creates, narrows and frees the stores that hold a pipeline's source rows. */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "pg/memory.h"
#include "pipeline/rows/pipeline_rows.h"

PipelineRows *
pipeline_rows_create(const PipelinePlan *plan, bool collects_problems)
{
	PipelineRows *pipeline_rows = palloc(sizeof(PipelineRows));
	ListCell *cell;

	*pipeline_rows = (PipelineRows){
		.plan = plan,
		.by_position = palloc(list_length(plan->executables) * sizeof(ExecutableRows)),
		.collects_problems = collects_problems,
		.resource_owner = CurrentResourceOwner};
	foreach (cell, plan->executables)
		*rows_of(pipeline_rows, lfirst(cell)) =
			(ExecutableRows){.pipeline_rows = pipeline_rows, .executable = lfirst(cell)};
	return pipeline_rows;
}

void
pipeline_rows_end(PipelineRows *pipeline_rows)
{
	ListCell *cell;

	foreach (cell, pipeline_rows->stores)
		rowstore_end(lfirst(cell));
}

/* A late value is computed when its executable writes, from the whole source row. */
static const SqlExpr *
stored_form(const Executable *executable, const SqlExpr *value)
{
	return list_member_ptr(executable->late_values, value) ? executable->whole_row : value;
}

/* Returns 0 if the value was not added. */
static int
find_value(const ExecutableRows *rows, const SqlExpr *value)
{
	ListCell *cell;

	foreach (cell, rows->values)
		if (same_value(lfirst(cell), stored_form(rows->executable, value)))
			return foreach_current_index(cell) + 1;
	return 0;
}

int
add_value(ExecutableRows *rows, SqlExpr *value)
{
	int number = find_value(rows, value);

	Assert(rows->candidates == NULL && rows->taken == NULL);
	if (number > 0)
		return number;
	rows->values =
		lappend(rows->values, unconstify(SqlExpr *, stored_form(rows->executable, value)));
	return list_length(rows->values);
}

int
value_number(const ExecutableRows *rows, const SqlExpr *value)
{
	int number = find_value(rows, value);

	if (number == 0)
		elog(ERROR, "value %s of \"%s\" was not read", value->sql, rows->executable->name);
	return number;
}

static TupleDesc
store_columns(const List *values)
{
	int count = list_length(values);
	TupleDesc columns = CreateTemplateTupleDesc(count + 2);

	for (int i = 1; i <= count; i++)
	{
		const SqlExpr *value = list_nth(values, i - 1);

		TupleDescInitEntry(columns, i, psprintf("v%d", i), value->type, value->typmod, 0);
		TupleDescInitEntryCollation(columns, i, value->collation);
	}
	TupleDescInitEntry(columns, count + 1, "allowed", BOOLOID, -1, 0);
	TupleDescInitEntry(columns, count + 2, "number", INT8OID, -1, 0);
	return columns;
}

RowStore *
create_other_store(PipelineRows *pipeline_rows, TupleDesc columns)
{
	const char *name = psprintf("hierroll_rows_%d", list_length(pipeline_rows->stores));
	ResourceOwner current = CurrentResourceOwner;
	RowStore *store;

	/* The store's file must outlast the subtransaction in which a validation fills it. */
	CurrentResourceOwner = pipeline_rows->resource_owner;
	store = rowstore_create(name, columns, list_length(pipeline_rows->plan->executables));
	CurrentResourceOwner = current;
	pipeline_rows->stores = lappend(pipeline_rows->stores, store);
	return store;
}

RowStore *
create_store(const ExecutableRows *rows)
{
	return create_other_store(rows->pipeline_rows, store_columns(rows->values));
}

/* The query leaves its last column for the row's number. */
void
store_row(TupleTableSlot *row, void *argument)
{
	RowStore *store = argument;

	Assert(row->tts_nvalid == store->columns->natts);
	row->tts_values[store->columns->natts - 1] = Int64GetDatum(rowstore_count(store));
	rowstore_add(store, row->tts_values, row->tts_isnull);
}

bool *
new_row_flags(const ExecutableRows *rows)
{
	return new_zeroed_array(bool, rowstore_count(rows->candidates));
}

RowStore *
rows_with_flag(const ExecutableRows *rows, RowStore *store, const bool *flags, bool wanted)
{
	int64 numbered = rowstore_count(rows->candidates);
	RowStore *kept;
	TupleTableSlot *row;

	if (memchr(flags, wanted ? 0 : 1, numbered) == NULL)
		return store;
	kept = create_store(rows);
	if (memchr(flags, wanted ? 1 : 0, numbered) == NULL)
		return kept;
	rowstore_rewind(store);
	while ((row = rowstore_next(store)) != NULL)
		if (flags[DatumGetInt64(row->tts_values[kept->columns->natts - 1])] == wanted)
			rowstore_add_slot(row, kept);
	return kept;
}
