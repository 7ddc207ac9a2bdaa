/* Finds the columns that are needed, chooses the stages, and runs statements in their order. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "definition/exec/stage.h"

/*
 * The planner copies a subquery once for each level above it, so its time grows with the square
 * of a statement's size. A select counts 1, and 1 more for so many columns.
 */
#define MAX_STATEMENT_SIZE 32
#define COLUMNS_PER_SIZE 100

static void
mark_needed(List *columns)
{
	ListCell *cell;

	foreach (cell, columns)
		((Column *) lfirst(cell))->is_needed = true;
}

/* Marks the columns that the select needs of its inputs. Its own readers must be marked first. */
static void
mark_inputs(Select *select)
{
	int needed = 0;
	ListCell *cell;

	mark_needed(select->uses);
	foreach (cell, select->columns)
	{
		const Column *column = lfirst(cell);

		if (!column->is_needed)
			continue;
		needed++;
		mark_needed(column->value.uses);
		if (column->origin != NULL)
			column->origin->is_needed = true;
	}
	if (needed > MaxHeapAttributeNumber)
		ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
				errmsg("node \"%s\" passes on more than %d fields", select->step->name,
					   MaxHeapAttributeNumber),
				errdetail("Only the fields that reach a result count."),
				errhint("Drop some of them with a slice."));
	select->size = 1 + needed / COLUMNS_PER_SIZE;
	foreach (cell, select->inputs)
		((Select *) lfirst(cell))->readers++;
}

/* Makes stages of the largest inputs until the rest fit in the select's statement. */
static void
fit_inputs(Select *select)
{
	for (;;)
	{
		Select *largest = NULL;
		int size = select->size;
		ListCell *cell;

		foreach (cell, select->inputs)
		{
			Select *input = lfirst(cell);

			size += input->is_stage ? 0 : input->size;
			if (!input->is_stage && !input->is_cheap && (!largest || input->size > largest->size))
				largest = input;
		}
		if (size <= MAX_STATEMENT_SIZE || largest == NULL)
		{
			select->size = size;
			return;
		}
		largest->is_stage = true;
	}
}

static int
compare_numbers(const ListCell *a, const ListCell *b)
{
	return ((Select *) lfirst(a))->number - ((Select *) lfirst(b))->number;
}

/* The selects of a statement in order, itself last; and the stages that they read. */
static List *
statement_members(Select *select, bool whole, List **stages)
{
	List *members = list_make1(select);
	Bitmapset *seen = NULL;
	ListCell *cell;

	for (int i = 0; i < list_length(members); i++)
		foreach (cell, ((Select *) list_nth(members, i))->inputs)
		{
			Select *input = lfirst(cell);

			if (bms_is_member(input->number, seen))
				continue;
			seen = bms_add_member(seen, input->number);
			if (whole || !input->is_stage)
				members = lappend(members, input);
			else if (stages != NULL)
				*stages = lappend(*stages, input);
		}
	bms_free(seen);
	list_sort(members, compare_numbers);
	return members;
}

/*
 * Counts the statements that read each stage, and returns the most stores that can be held at once.
 * Going backwards, a stage is held from its last reader until its own statement.
 */
static int
count_waiting(List *stages, List *results)
{
	List *statements = list_concat_copy(stages, results);
	int held = list_length(results);
	int most = held;

	for (int i = list_length(statements) - 1; i >= 0; i--)
	{
		Select *select = list_nth(statements, i);
		List *reads = NIL;
		ListCell *cell;

		statement_members(select, false, &reads);
		foreach (cell, reads)
			if (((Select *) lfirst(cell))->waiting++ == 0)
				held++;
		most = Max(most, held);
		if (select->is_stage)
			held--;
	}
	Assert(held == list_length(results));
	return most;
}

Stages *
stages_plan(const Binding *binding, List *results)
{
	Stages *stages = palloc0(sizeof(Stages));
	ListCell *cell;

	foreach (cell, results)
	{
		mark_needed(((Select *) lfirst(cell))->columns);
		((Select *) lfirst(cell))->readers = 1;
	}
	for (int i = list_length(binding->selects) - 1; i >= 0; i--)
	{
		Select *select = list_nth(binding->selects, i);

		CHECK_FOR_INTERRUPTS();
		if (select->readers > 0)
			mark_inputs(select);
		select->is_stage = select->readers > 1 && !select->is_cheap;
	}
	foreach (cell, binding->selects)
		if (((Select *) lfirst(cell))->readers > 0)
			fit_inputs(lfirst(cell));
	foreach (cell, binding->selects)
		if (((Select *) lfirst(cell))->is_stage)
			stages->selects = lappend(stages->selects, lfirst(cell));

	stages->most_stores = count_waiting(stages->selects, results);
	stages->binding = binding;
	return stages;
}

Select *
stages_next(Stages *stages, const Select *result)
{
	Select *next = stages->done < list_length(stages->selects)
					   ? list_nth(stages->selects, stages->done)
					   : NULL;

	if (next == NULL || next->step->number > result->step->number)
		return NULL;
	stages->done++;
	return next;
}

char *
statement_sql(Select *select, bool whole)
{
	List *members = statement_members(select, whole, NULL);
	StringInfoData sql;

	initStringInfo(&sql);
	for (int i = 0; i < list_length(members) - 1; i++)
	{
		const Select *member = list_nth(members, i);

		CHECK_FOR_INTERRUPTS();
		appendStringInfo(&sql, "%s%s AS %s(\n", i == 0 ? "WITH " : ", ",
						 quote_identifier(member->name),
						 member->is_stage	   ? "MATERIALIZED "
						 : member->readers > 1 ? "NOT MATERIALIZED "
											   : "");
		select_print(&sql, member);
		appendStringInfoString(&sql, i < list_length(members) - 2 ? "\n)" : "\n)\n");
	}
	select_print(&sql, select);
	return sql.data;
}

static bool
has_statistics(const Select *select)
{
	ListCell *cell;

	if (select->is_stage || select->hides_statistics)
		return false;
	foreach (cell, select->inputs)
		if (!has_statistics(lfirst(cell)))
			return false;
	return true;
}

static bool
joins_without_statistics(List *members)
{
	ListCell *cell;

	foreach (cell, members)
	{
		const Select *select = lfirst(cell);

		if (select->clauses != NULL && list_length(select->inputs) == 2 &&
			!(has_statistics(linitial(select->inputs)) && has_statistics(lsecond(select->inputs))))
			return true;
	}
	return false;
}

static Statement *
begin_alone(const Stages *stages, Select *select)
{
	Statement *statement = palloc0(sizeof(Statement));
	List *members = statement_members(select, false, &statement->stages);
	ListCell *cell;

	statement->select = select;
	statement->sql = statement_sql(select, false);
	statement->inputs = stages->binding->inputs;
	foreach (cell, statement->stages)
	{
		const Select *stage = lfirst(cell);

		Assert(stage->waiting > 0 && stage->store != NULL);
		rowstore_offer(stage->store, &statement->inputs);
	}

	statement->settings = guc_scope_begin();
	guc_set("search_path", psprintf("pg_catalog, %s", namespace_search_path));

	if (joins_without_statistics(members))
		prefer_hash_joins();
	statement->context =
		(ErrorContextCallback){error_context_stack, step_error_context, &select->step};
	error_context_stack = &statement->context;
	return statement;
}

void
statement_end(Statement *statement)
{
	ListCell *cell;

	Assert(error_context_stack == &statement->context);
	error_context_stack = statement->context.previous;
	guc_scope_end(statement->settings);
	foreach (cell, statement->stages)
	{
		Select *stage = lfirst(cell);

		if (--stage->waiting == 0)
			rowstore_end(stage->store);
	}
	pfree(unconstify(char *, statement->sql));
}

/* The executor's own descriptor may lack the names, or have the lengths of one arm of a UNION. */
static TupleDesc
describe_rows(const Select *select, TupleDesc types)
{
	TupleDesc row_type = CreateTemplateTupleDesc(types->natts);
	int count = 0;
	ListCell *cell;

	foreach (cell, select->columns)
	{
		const Column *column = lfirst(cell);

		if (!column->is_needed)
			continue;
		TupleDescInitEntry(row_type, count + 1, short_name(column->name),
						   TupleDescAttr(types, count)->atttypid, -1, 0);
		count++;
	}
	Assert(count == types->natts);
	return row_type;
}

static void
keep_row(TupleTableSlot *row, void *argument)
{
	Select *select = argument;

	if (select->store->columns == NULL)
		select->store->columns = describe_rows(select, row->tts_tupleDescriptor);
	rowstore_add_slot(row, select->store);
}

static void
store_rows(Stages *stages, Statement *statement)
{
	Select *select = statement->select;

	Assert(select->store == NULL);
	select->store = rowstore_create(select->name, NULL, stages->most_stores);
	query_read(statement->sql, &statement->inputs, step_place(select->step, NULL), keep_row,
			   select);

	/* With no row to show the columns' types, the parser must tell them. */
	if (select->store->columns == NULL)
	{
		MemoryContext analysis = AllocSetContextCreate(CurrentMemoryContext, "hierroll analysis",
													   ALLOCSET_DEFAULT_SIZES);
		MemoryContext caller = MemoryContextSwitchTo(analysis);
		const Query *query = query_analyze(statement->sql, &statement->inputs);

		MemoryContextSwitchTo(caller);
		select->store->columns = describe_rows(select, ExecCleanTypeFromTL(query->targetList));
		MemoryContextDelete(analysis);
	}
	statement_end(statement);
}

Statement *
statement_begin(Stages *stages, Select *result)
{
	Select *stage;

	while ((stage = stages_next(stages, result)) != NULL)
		store_rows(stages, begin_alone(stages, stage));
	return begin_alone(stages, result);
}

void
stages_store(Stages *stages, Select *result)
{
	store_rows(stages, statement_begin(stages, result));
}
