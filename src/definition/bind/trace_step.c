/* Traces the fields that each kind of step names: those that it makes, and those that it reads. */
#include "postgres.h"

#include "definition/bind/guess.h"
#include "definition/bind/trace_state.h"
#include "pg/memory.h"

static void
read_all(Traces *traces, const Step *step, int input, const List *names)
{
	ListCell *cell;

	foreach (cell, names)
		trace_read(traces, step, input_of(step, input), lfirst(cell));
}

static void
trace_source(Traces *traces, const Step *step)
{
	ListCell *cell;

	foreach (cell, step->source.fields)
	{
		const SourceField *field = lfirst(cell);
		Trace *column = trace_of_table(traces, traced_table(traces, step), field->name);
		Trace *trace = field->declared.type != VALUE_UNKNOWN
						   ? trace_create(field->declared.type, NULL)
						   : column;

		column->is_certain = true;
		guess_from_source_field(column, field);
		if (field->is_implied)
		{
			trace_remember(traces, step, field->alias, trace);
			continue;
		}
		trace_mark_read(traces, column, is_wanted(traces, step));
		trace_add_field(traces, step, field->alias, trace);
	}
}

static void
trace_compute(Traces *traces, const Step *step)
{
	ListCell *cell;

	read_all(traces, step, 0, step->compute.partition_by);
	foreach (cell, step->compute.order_by)
		trace_read(traces, step, input_of(step, 0), ((SortKey *) lfirst(cell))->field);
	foreach (cell, step->compute.fields)
	{
		const ComputedField *field = lfirst(cell);

		trace_add_field(traces, step, field->name, trace_create(field->declared.type, NULL));
	}
}

static void
trace_slice(Traces *traces, const Step *step)
{
	ListCell *cell;

	foreach (cell, step->slice.fields)
	{
		Trace *trace = trace_read(traces, step, input_of(step, 0), lfirst(cell));

		trace_add_field(traces, step, lfirst(cell), step->slice.keeps ? trace : NULL);
	}
}

static void
trace_join(Traces *traces, const Step *step)
{
	ListCell *cell;

	read_all(traces, step, 0, step->join.left_keys);
	read_all(traces, step, 1, step->join.right_keys);
	foreach (cell, step->join.fields)
	{
		const JoinField *field = lfirst(cell);
		Trace *trace = trace_read(traces, step, input_of(step, field->from_right), field->name);

		if (step->join.kind == JOIN_KIND_UPDATE)
			trace_read(traces, step, input_of(step, 0), field->alias);
		else
			trace_add_field(traces, step, field->alias, trace);
	}
}

static void
trace_statistics(Traces *traces, const Step *step, const List *fields)
{
	ListCell *cell;

	foreach (cell, fields)
	{
		const AggregateField *field = lfirst(cell);
		Trace *trace =
			field->field ? trace_read(traces, step, input_of(step, 0), field->field) : NULL;
		bool keeps_type = field->statistic == STATISTIC_MIN || field->statistic == STATISTIC_MAX;

		trace_add_field(traces, step, field->alias,
						keeps_type ? trace : trace_create(VALUE_NUMBER, NULL));
	}
}

static void
trace_aggregate(Traces *traces, const Step *step)
{
	ListCell *cell;

	foreach (cell, step->aggregate.group_by)
		trace_add_field(traces, step, lfirst(cell),
						trace_read(traces, step, input_of(step, 0), lfirst(cell)));
	trace_statistics(traces, step, step->aggregate.fields);
}

static void
trace_hierarchy(Traces *traces, const Step *step)
{
	const HierarchyStep *hierarchy = &step->hierarchy;
	ListCell *cell;

	foreach (cell, hierarchy->group_by)
		trace_add_field(traces, step, lfirst(cell),
						trace_read(traces, step, input_of(step, 0), lfirst(cell)));
	trace_read(traces, step, input_of(step, 0), hierarchy->self_field);
	trace_read(traces, step, input_of(step, 0), hierarchy->parent_field);
	if (hierarchy->percentage_field != NULL)
		trace_read(traces, step, input_of(step, 0), hierarchy->percentage_field);
	trace_statistics(traces, step, hierarchy->totals);
	trace_add_field(traces, step, hierarchy->path_field, trace_create(VALUE_TEXT, NULL));
	trace_add_field(traces, step, hierarchy->ancestors_field, trace_create(VALUE_MULTI, NULL));
}

static void
trace_written(Traces *traces, const Step *step, const List *fields)
{
	ListCell *cell;

	foreach (cell, fields)
	{
		const WriteField *field = lfirst(cell);

		if (!field->is_variable || graph_find_variable(traces->graph, field->source) == NULL)
			trace_add_field(traces, step, field->target,
							trace_read(traces, step, input_of(step, 0), field->source));
	}
}

static void
trace_formulas(Traces *traces, const Step *step)
{
	List *users = step->kind == STEP_COMPUTE ? step->compute.fields : list_make1(NULL);
	ListCell *cell;
	ListCell *name;

	foreach (cell, users)
	{
		const ComputedField *user = lfirst(cell);
		FormulaUses uses = {0};

		if (user != NULL)
			formula_collect_uses(user->formula, &uses);
		else
			step_collect_uses(step, &uses);
		foreach (name, uses.fields)
			trace_in_formula(traces, step, user, lfirst(name));
	}
}

/* A schema needs none of the fields that it names, but a dataset's columns take its spelling. */
static void
trace_schema(Traces *traces, const Step *step, int index)
{
	const Schema *schema = list_nth(step->schemas, index);
	TracedStep *traced = &traces->steps[step->number];
	ListCell *cell;

	foreach (cell, schema->slice.fields)
	{
		Trace *trace = trace_after_schemas(traces, step, index, lfirst(cell));

		if (!schema->ignores_missing)
			trace_mark_read(traces, trace, is_wanted(traces, step));
	}
	foreach (cell, schema->changes)
	{
		const FieldChange *change = lfirst(cell);

		if (trace_after_schemas(traces, step, index, change->name) != NULL)
			traced->names = lappend(traced->names, unconstify(char *, change->new_name));
	}
}

void
trace_step(Traces *traces, const Step *step)
{
	TracedStep *traced = &traces->steps[step->number];
	ListCell *cell;

	job_check_memory(CurrentMemoryContext, 0);
	traced->is_open = reads_whole_dataset(step);
	foreach (cell, step->inputs)
		traced->is_open |= traces->steps[((Step *) lfirst(cell))->number].is_open;
	if (step->unsupported != NULL && !is_source(step))
		return;
	switch (step->kind)
	{
		case STEP_SOURCE:
			trace_source(traces, step);
			break;
		case STEP_COMPUTE:
			trace_compute(traces, step);
			break;
		case STEP_SLICE:
			trace_slice(traces, step);
			break;
		case STEP_JOIN:
			trace_join(traces, step);
			break;
		case STEP_AGGREGATE:
			trace_aggregate(traces, step);
			break;
		case STEP_HIERARCHY:
			trace_hierarchy(traces, step);
			break;
		case STEP_DATASET:
			trace_written(traces, step, step->dataset.fields);
			break;
		case STEP_WRITE:
			trace_written(traces, step, step->write.fields);
			break;
		case STEP_FILTER:
		case STEP_APPEND:
		case STEP_NONE:
			break;
	}
	trace_formulas(traces, step);
	for (int i = 0; i < list_length(step->schemas); i++)
		trace_schema(traces, step, i);
}
