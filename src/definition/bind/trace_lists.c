/* Lists the fields that a document does not name: those of whole datasets, joins and appends. */
#include "postgres.h"

#include "miscadmin.h"

#include "definition/bind/layout.h"
#include "definition/bind/trace_state.h"
#include "definition/dataset_field.h"
#include "pg/memory.h"
#include "pg/relation.h"

/* A column takes each name by which the document asks for it, or else keeps its own. */
static List *
names_of_column(const TracedTable *table, const char *column)
{
	List *names = NIL;
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, table->fields)
	{
		const Trace *trace = lfirst(cell);

		if (trace->column != NULL && (trace->is_certain || trace->is_read) &&
			strcmp(trace->column->name, column) == 0)
			names = lappend(names, unconstify(char *, trace->name));
	}
	if (names == NIL && !is_loaders_column(column))
		names = list_make1(unconstify(char *, dataset_field_of(table->recorded, column).name));
	return names;
}

/* The fields that the dataset has, and then those that it should have. */
static List *
dataset_names(const TracedTable *table, bool with_missing)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, table->found.columns)
		names = list_concat(names, names_of_column(table, ((RelationColumn *) lfirst(cell))->name));
	foreach (cell, table->fields)
	{
		const Trace *trace = lfirst(cell);

		if (with_missing && trace->column == NULL && (trace->is_read || trace->is_certain))
			names = lappend(names, unconstify(char *, trace->name));
	}
	return names;
}

List *
dataset_source_fields(Traces *traces, const Step *source)
{
	const TracedTable *table = traced_table(traces, source);
	List *fields = dataset_names(table, table_is_to_come(table));
	ListCell *cell;

	foreach (cell, fields)
		lfirst(cell) = make_source_field(lfirst(cell), lfirst(cell));
	return fields;
}

/* The names that may be those of the step's fields. Some repeat, and some have been dropped. */
static List *
candidate_names(const Traces *traces, const Step *step)
{
	List *chain = list_make1(unconstify(Step *, step));
	List *names = NIL;

	while (step_passes_fields_on(step))
	{
		step = input_of(step, 0);
		chain = lappend(chain, unconstify(Step *, step));
	}
	if (reads_whole_dataset(step))
		names = dataset_names(traced_table(traces, step), true);
	for (int i = list_length(chain) - 1; i >= 0; i--)
		names = list_concat(names, traces->steps[((Step *) list_nth(chain, i))->number].names);
	list_free(chain);
	return names;
}

/* Adds a field that the step has from an input to its names, and returns false if it was there. */
static bool
list_field(Traces *traces, const Step *step, const char *name)
{
	Trace *trace = trace_before_schemas(traces, step, name);

	if (trace == NULL || trace_entry(traces, step, name)->is_listed)
		return false;
	trace_add_field(traces, step, name, trace);
	trace_entry(traces, step, name)->is_listed = true;
	traces->changed = true;
	return true;
}

/* Each field of one input is looked for in the others, which must have it unless it is disjoint. */
static void
append_input(Traces *traces, const Step *step, const Step *input)
{
	List *names = candidate_names(traces, input);
	ListCell *cell;

	foreach (cell, names)
	{
		if (trace_find_real(traces, input, lfirst(cell)) == NULL)
			continue;
		if (!step->append.allows_disjoint)
			trace_mark_read(traces, trace_before_schemas(traces, step, lfirst(cell)),
							is_wanted(traces, step));
		list_field(traces, step, lfirst(cell));
	}
	list_free(names);
}

static void
join_input(Traces *traces, const Step *step, int input, const char *prefix)
{
	TracedStep *traced = &traces->steps[step->number];
	List *names = candidate_names(traces, input_of(step, input));
	ListCell *cell;

	job_check_memory(CurrentMemoryContext, 0);
	foreach (cell, names)
	{
		Trace *trace = trace_find_real(traces, input_of(step, input), lfirst(cell));
		const char *alias = trace != NULL ? psprintf("%s%s", prefix, (char *) lfirst(cell)) : NULL;

		/* Joins can double the fields at each step. Binding refuses that, if they reach it. */
		if (list_length(traced->names) > 2 * MAX_NODE_FIELDS)
			break;
		if (trace != NULL && list_field(traces, step, alias) && input == 1 &&
			(step->schemas == NIL || schema_keeps(linitial(step->schemas), alias)))
			traced->joined = lappend(traced->joined, trace);
	}
	list_free(names);
}

void
trace_whole_join(Traces *traces, const Step *step)
{
	if (!step_passes_fields_on(step))
		join_input(traces, step, 0, step->join.left_prefix);
	join_input(traces, step, 1, step->join.right_prefix);
}

void
trace_append(Traces *traces, const Step *step, bool open_inputs)
{
	ListCell *cell;

	job_check_memory(CurrentMemoryContext, 0);
	foreach (cell, step->inputs)
		if (open_inputs || !traces->steps[((Step *) lfirst(cell))->number].is_open)
			append_input(traces, step, lfirst(cell));
	foreach (cell, step->append.mappings)
		list_field(traces, step, ((JoinField *) lfirst(cell))->alias);
}

void
trace_fields_to_come(Traces *traces, TracedTable *table, Traces *first)
{
	List *names = candidate_names(first, table->writer);
	ListCell *cell;

	foreach (cell, names)
	{
		const Trace *written = trace_find_real(first, table->writer, lfirst(cell));

		if (written != NULL && written->is_certain)
			trace_of_table(traces, table, lfirst(cell))->is_certain = true;
	}
}
