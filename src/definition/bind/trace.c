/* Finds, for a name at any step, the value that it stands for. */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/hsearch.h"

#include "definition/bind/guess.h"
#include "definition/bind/layout.h"
#include "definition/bind/mapping.h"
#include "definition/bind/trace.h"
#include "definition/dataset_field.h"
#include "formula/infer_type.h"
#include "pg/memory.h"
#include "pg/relation.h"
#include "pg/strings.h"

/* A pass carries a dataset's fields over one more append. Real files need two. */
#define MAX_PASSES 16

typedef struct FieldKey
{
	const void *owner; /* a Step, one of its schemas, or a TracedTable */
	const char *name;
} FieldKey;

typedef struct FieldEntry
{
	FieldKey key;
	Trace *trace; /* NULL if the step has no such field */
	bool is_listed;
} FieldEntry;

typedef struct TracedStep
{
	TracedTable *table; /* of a source */
	List *names;		/* of the fields that it makes; for an append, of all that are known */
	List *appended;		/* of Trace */
	List *joined;		/* of Trace: the right fields that a join takes without listing them */
	bool is_open;		/* a dataset that is read whole lies before it */
} TracedStep;

struct Traces
{
	const Graph *graph;
	const Doc *types;
	const bool *wanted;
	TracedStep *steps;
	List *tables;
	HTAB *fields;
	bool changed;
};

static uint32
hash_key(const void *key, Size size)
{
	const FieldKey *field = key;

	return hash_combine(murmurhash32((uint32) (uintptr_t) field->owner),
						hash_bytes((const unsigned char *) field->name, strlen(field->name)));
}

static int
compare_keys(const void *a, const void *b, Size size)
{
	const FieldKey *one = a, *other = b;

	return one->owner != other->owner || strcmp(one->name, other->name) != 0;
}

static FieldEntry *
find_entry(const Traces *traces, const void *owner, const char *name)
{
	CHECK_FOR_INTERRUPTS();
	return hash_search(traces->fields, &(FieldKey){owner, name}, HASH_FIND, NULL);
}

static Trace *
remember(Traces *traces, const void *owner, const char *name, Trace *trace)
{
	bool found;
	FieldEntry *entry = hash_search(traces->fields, &(FieldKey){owner, name}, HASH_ENTER, &found);

	if (!found)
		entry->is_listed = false;
	return entry->trace = trace;
}

static Trace *
new_trace(ValueType type, Trace *part)
{
	Trace *trace = palloc0(sizeof(Trace));

	trace->type = type;
	trace->is_certain = true;
	trace->parts = part != NULL ? list_make1(part) : NIL;
	return trace;
}

static const Step *
input_of(const Step *step, int input)
{
	return list_nth(step->inputs, input);
}

static bool
is_wanted(const Traces *traces, const Step *step)
{
	return traces->wanted == NULL || traces->wanted[step->number];
}

static bool
is_source(const Step *step)
{
	return step->kind == STEP_SOURCE && step->source.object != NULL;
}

static bool
reads_whole_dataset(const Step *step)
{
	return is_source(step) && step->source.fields == NIL;
}

List *
traced_tables(const Traces *traces)
{
	return traces->tables;
}

TracedTable *
traced_table(const Traces *traces, const Step *source)
{
	return traces->steps[source->number].table;
}

List *
appended_traces(const Traces *traces, const Step *append)
{
	return traces->steps[append->number].appended;
}

List *
joined_traces(const Traces *traces, const Step *join)
{
	return traces->steps[join->number].joined;
}

bool
table_is_to_come(const TracedTable *table)
{
	return table->writer != NULL && !OidIsValid(table->found.relid);
}

Trace *
trace_of_table(Traces *traces, TracedTable *table, const char *name)
{
	const FieldEntry *entry = find_entry(traces, table, name);
	Trace *trace;

	if (entry != NULL)
		return entry->trace;
	trace = new_trace(VALUE_UNKNOWN, NULL);
	trace->table = table;
	trace->name = trace->field = name;
	trace->holder = table->found;
	if (table->found.search != NULL)
		trace->column = table->step->source.is_dataset
							? table_find_column(table->found, name)
							: table_follow_path(&trace->holder, &trace->field);
	trace->given_type = given_type(traces->types, trace->holder.object, trace->field);

	/* A definition has spelled its dataset's fields as it meant them. */
	trace->is_certain =
		trace->column != NULL &&
		(table->recorded == NIL || strcmp(trace->column->name, short_name(name)) == 0);
	guess_from_column(trace);
	table->fields = lappend(table->fields, trace);
	return remember(traces, table, name, trace);
}

static bool
is_whole_join(const Step *step)
{
	return step->kind == STEP_JOIN && step->join.right_prefix != NULL && step->unsupported == NULL;
}

/* Whether the fields of its first input are the step's too, unless it says otherwise of them. */
static bool
passes_fields_on(const Step *step)
{
	if (step->inputs == NIL || step->unsupported != NULL)
		return step->inputs != NIL;
	switch (step->kind)
	{
		case STEP_COMPUTE:
			return !step->compute.drops_input;
		case STEP_SLICE:
			return !step->slice.keeps;
		case STEP_JOIN:
			return step->join.keeps_left || step->join.kind == JOIN_KIND_UPDATE ||
				   (is_whole_join(step) && step->join.left_prefix[0] == '\0');
		case STEP_DATASET:
			return step->dataset.fields == NIL;
		case STEP_HIERARCHY:
			return step->hierarchy.group_by == NIL;
		case STEP_FILTER:
			return true;
		default:
			return false;
	}
}

static Trace *find_real(Traces *traces, const Step *step, const char *name);

/* Of two fields that may have a name, the first, unless only the second is known to exist. */
static Trace *
likelier(Trace *first, Trace *second)
{
	return first == NULL || (!first->is_certain && second != NULL && second->is_certain) ? second
																						 : first;
}

static Trace *
find_prefixed(Traces *traces, const Step *input, const char *prefix, const char *name)
{
	size_t length = strlen(prefix);

	return strncmp(name, prefix, length) == 0 ? find_real(traces, input, name + length) : NULL;
}

/* A left field hides a right one, but a name with the right side's prefix is likelier to be its. */
static Trace *
find_joined(Traces *traces, const Step *step, const char *name)
{
	Trace *left = find_prefixed(traces, input_of(step, 0), step->join.left_prefix, name);
	Trace *right;

	if (left != NULL && left->is_certain)
		return left;
	right = find_prefixed(traces, input_of(step, 1), step->join.right_prefix, name);
	return step->join.right_prefix[0] != '\0' ? likelier(right, left) : likelier(left, right);
}

static Trace *
find_mapped(Traces *traces, const Step *step, const char *name)
{
	Trace *trace = NULL;
	ListCell *cell;

	foreach (cell, step->append.mappings)
		if (strcmp(((JoinField *) lfirst(cell))->alias, name) == 0)
			trace = likelier(
				trace, find_real(traces, input_of(step, 1), ((JoinField *) lfirst(cell))->name));
	return trace;
}

static Trace *
find_appended(Traces *traces, const Step *step, const char *name)
{
	Trace *trace = new_trace(VALUE_UNKNOWN, NULL);
	ListCell *cell;

	trace->is_certain = false;
	trace->allows_absent = step->append.allows_disjoint;
	foreach (cell, step->inputs)
	{
		Trace *part = step->append.is_mapped && foreach_current_index(cell) == 1
						  ? find_mapped(traces, step, name)
						  : find_real(traces, lfirst(cell), name);

		if (part == NULL)
			continue;
		trace->parts = list_append_unique_ptr(trace->parts, part);
		trace->is_certain |= part->is_certain;
	}
	if (trace->parts == NIL)
		return NULL;
	traces->steps[step->number].appended = lappend(traces->steps[step->number].appended, trace);
	return trace;
}

Trace *
trace_before_schemas(Traces *traces, const Step *start, const char *name)
{
	const Step *step = start;
	const FieldEntry *entry;
	Trace *trace = NULL;

	check_stack_depth();
	while ((entry = find_entry(traces, step, name)) == NULL && passes_fields_on(step) &&
		   !is_whole_join(step) && input_of(step, 0)->schemas == NIL)
		step = input_of(step, 0);
	if (entry != NULL)
		trace = entry->trace;
	else if (reads_whole_dataset(step))
		trace = trace_of_table(traces, traced_table(traces, step), name);
	else if (step->kind == STEP_APPEND)
		trace = remember(traces, step, name, find_appended(traces, step, name));
	else if (is_whole_join(step))
		trace = remember(traces, step, name, find_joined(traces, step, name));
	else if (passes_fields_on(step))
		trace = find_real(traces, input_of(step, 0), name);
	return remember(traces, start, name, trace);
}

Trace *
trace_after_schemas(Traces *traces, const Step *step, int count, const char *name)
{
	const Schema *schema;
	const FieldEntry *entry;
	Trace *trace = NULL;
	ListCell *cell;

	if (count == 0)
		return trace_before_schemas(traces, step, name);
	schema = list_nth(step->schemas, count - 1);
	if ((entry = find_entry(traces, schema, name)) != NULL)
		return entry->trace;
	foreach (cell, schema->changes)
	{
		const FieldChange *change = lfirst(cell);

		if (strcmp(change->new_name, name) == 0 && schema_keeps(schema, change->name))
			trace = likelier(trace, trace_after_schemas(traces, step, count - 1, change->name));
	}
	if (schema_find_change(schema, name) == NULL && schema_keeps(schema, name))
		trace = likelier(trace, trace_after_schemas(traces, step, count - 1, name));
	return remember(traces, schema, name, trace);
}

static Trace *
find_real(Traces *traces, const Step *step, const char *name)
{
	return trace_after_schemas(traces, step, list_length(step->schemas), name);
}

/* Reading X_Year reads X, and suggests that it is a date. */
static Trace *
implied_trace(Trace *date, const char *name)
{
	Trace *trace = new_trace(implied_column_type(name), date);

	trace->is_implied = true;
	guess_date(date);
	return trace;
}

static const char *
date_behind(const Traces *traces, const char *name)
{
	return traces->graph->has_implied_fields ? implied_column_base(name) : NULL;
}

Trace *
trace_find(Traces *traces, const Step *step, const char *name)
{
	Trace *trace = find_real(traces, step, name);
	const char *base;
	Trace *date;

	if ((trace != NULL && trace->is_certain) || (base = date_behind(traces, name)) == NULL ||
		(date = find_real(traces, step, base)) == NULL)
		return trace;
	return implied_trace(date, name);
}

static Trace *
mark_read(Traces *traces, Trace *trace, bool is_required)
{
	ListCell *cell;

	check_stack_depth();
	if (trace == NULL || (trace->is_read && (trace->is_required || !is_required)))
		return trace;
	trace->is_read = true;
	trace->is_required |= is_required;
	traces->changed |= trace->table != NULL;
	foreach (cell, trace->parts)
		if (((Trace *) lfirst(cell))->is_certain || !trace->is_certain || !trace->allows_absent)
			mark_read(traces, lfirst(cell), is_required);
	return trace;
}

Trace *
trace_read(Traces *traces, const Step *reader, const Step *step, const char *name)
{
	return mark_read(traces, trace_find(traces, step, name), is_wanted(traces, reader));
}

/* An earlier field hides the input's field of its name, which hides a later field. */
static Trace *
find_sibling(Traces *traces, const Step *step, const ComputedField *user, const char *name)
{
	const ComputedField *sibling = step_find_computed(step, name);
	const Trace *input;
	FormulaUses uses = {0};
	ListCell *cell;

	if (sibling == NULL)
		return NULL;
	foreach (cell, step->compute.fields)
	{
		if (lfirst(cell) == user)
			break;
		if (lfirst(cell) == sibling)
			return trace_before_schemas(traces, step, name);
	}
	input = find_real(traces, input_of(step, 0), name);
	if (input != NULL && input->is_certain)
		return NULL;
	if (sibling == user)
		formula_collect_uses(user->formula, &uses);
	return sibling != user || find_string(uses.previous_fields, name) >= 0
			   ? trace_before_schemas(traces, step, name)
			   : NULL;
}

Trace *
trace_in_formula(Traces *traces, const Step *step, const ComputedField *user, const char *name)
{
	const char *base = date_behind(traces, name);
	Trace *trace;

	if (step->kind == STEP_SOURCE)
		return mark_read(traces, trace_of_table(traces, traced_table(traces, step), name),
						 is_wanted(traces, step));
	if (user != NULL && (trace = find_sibling(traces, step, user, name)) != NULL)
		return trace;
	if (user != NULL && base != NULL && (trace = find_sibling(traces, step, user, base)) != NULL)
		return implied_trace(trace, name);
	return trace_read(traces, step, input_of(step, 0), name);
}

static void
add_field(Traces *traces, const Step *step, const char *name, Trace *trace)
{
	TracedStep *traced = &traces->steps[step->number];

	if (name == NULL)
		return;
	remember(traces, step, name, trace);
	traced->names = lappend(traced->names, unconstify(char *, name));
}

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
		Trace *trace =
			field->declared.type != VALUE_UNKNOWN ? new_trace(field->declared.type, NULL) : column;

		column->is_certain = true;
		guess_from_source_field(column, field);
		if (field->is_implied)
		{
			remember(traces, step, field->alias, trace);
			continue;
		}
		mark_read(traces, column, is_wanted(traces, step));
		add_field(traces, step, field->alias, trace);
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

		add_field(traces, step, field->name, new_trace(field->declared.type, NULL));
	}
}

static void
trace_slice(Traces *traces, const Step *step)
{
	ListCell *cell;

	foreach (cell, step->slice.fields)
	{
		Trace *trace = trace_read(traces, step, input_of(step, 0), lfirst(cell));

		add_field(traces, step, lfirst(cell), step->slice.keeps ? trace : NULL);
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
			add_field(traces, step, field->alias, trace);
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

		add_field(traces, step, field->alias, keeps_type ? trace : new_trace(VALUE_NUMBER, NULL));
	}
}

static void
trace_aggregate(Traces *traces, const Step *step)
{
	ListCell *cell;

	foreach (cell, step->aggregate.group_by)
		add_field(traces, step, lfirst(cell),
				  trace_read(traces, step, input_of(step, 0), lfirst(cell)));
	trace_statistics(traces, step, step->aggregate.fields);
}

static void
trace_hierarchy(Traces *traces, const Step *step)
{
	const HierarchyStep *hierarchy = &step->hierarchy;
	ListCell *cell;

	foreach (cell, hierarchy->group_by)
		add_field(traces, step, lfirst(cell),
				  trace_read(traces, step, input_of(step, 0), lfirst(cell)));
	trace_read(traces, step, input_of(step, 0), hierarchy->self_field);
	trace_read(traces, step, input_of(step, 0), hierarchy->parent_field);
	if (hierarchy->percentage_field != NULL)
		trace_read(traces, step, input_of(step, 0), hierarchy->percentage_field);
	trace_statistics(traces, step, hierarchy->totals);
	add_field(traces, step, hierarchy->path_field, new_trace(VALUE_TEXT, NULL));
	add_field(traces, step, hierarchy->ancestors_field, new_trace(VALUE_MULTI, NULL));
}

static void
trace_written(Traces *traces, const Step *step, const List *fields)
{
	ListCell *cell;

	foreach (cell, fields)
	{
		const WriteField *field = lfirst(cell);

		if (!field->is_variable || graph_find_variable(traces->graph, field->source) == NULL)
			add_field(traces, step, field->target,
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
			mark_read(traces, trace, is_wanted(traces, step));
	}
	foreach (cell, schema->changes)
	{
		const FieldChange *change = lfirst(cell);

		if (trace_after_schemas(traces, step, index, change->name) != NULL)
			traced->names = lappend(traced->names, unconstify(char *, change->new_name));
	}
}

/* Notes the fields that the step makes, and reads those that it names. */
static void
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

	while (passes_fields_on(step))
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

	if (trace == NULL || find_entry(traces, step, name)->is_listed)
		return false;
	add_field(traces, step, name, trace);
	find_entry(traces, step, name)->is_listed = true;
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
		if (find_real(traces, input, lfirst(cell)) == NULL)
			continue;
		if (!step->append.allows_disjoint)
			mark_read(traces, trace_before_schemas(traces, step, lfirst(cell)),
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
		Trace *trace = find_real(traces, input_of(step, input), lfirst(cell));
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

static void
trace_whole_join(Traces *traces, const Step *step)
{
	if (!passes_fields_on(step))
		join_input(traces, step, 0, step->join.left_prefix);
	join_input(traces, step, 1, step->join.right_prefix);
}

/* The inputs whose fields the document names go first, so that a dataset takes their spelling. */
static void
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

static void
trace_steps(Traces *traces)
{
	ListCell *cell;

	foreach (cell, traces->graph->steps)
		trace_step(traces, lfirst(cell));
	for (int pass = 0; pass < 2 || (traces->changed && pass < MAX_PASSES); pass++)
	{
		traces->changed = false;
		foreach (cell, traces->graph->steps)
			if (((Step *) lfirst(cell))->kind == STEP_APPEND &&
				((Step *) lfirst(cell))->unsupported == NULL)
				trace_append(traces, lfirst(cell), pass > 0);
			else if (is_whole_join(lfirst(cell)))
				trace_whole_join(traces, lfirst(cell));
	}
}

static bool
read_same_table(const Step *a, const Step *b)
{
	return a->source.is_dataset == b->source.is_dataset && !a->source.is_file &&
		   !b->source.is_file && strcmp(a->source.object, b->source.object) == 0;
}

static TracedTable *
table_for_source(Traces *traces, const TableSearch *sources, const TableSearch *targets,
				 const Step *step)
{
	TracedTable *table;
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, traces->tables)
		if (read_same_table(((TracedTable *) lfirst(cell))->step, step))
			return lfirst(cell);
	table = palloc0(sizeof(TracedTable));
	table->step = step;
	table->found = is_wanted(traces, step) ? table_of_source(sources, targets, step)
										   : (FoundTable){NULL, step->source.object};
	if (step->source.is_dataset)
		table->writer = graph_find_dataset(traces->graph, step->source.object);
	if (step->source.is_dataset && OidIsValid(table->found.relid))
		table->recorded = dataset_fields_read(table->found.relid);
	traces->tables = lappend(traces->tables, table);
	return table;
}

static Traces *
traces_create(const TableSearch *sources, const TableSearch *targets, const Doc *types,
			  const bool *wanted)
{
	Traces *traces = palloc0(sizeof(Traces));
	HASHCTL options = {.keysize = sizeof(FieldKey),
					   .entrysize = sizeof(FieldEntry),
					   .hash = hash_key,
					   .match = compare_keys,
					   .hcxt = CurrentMemoryContext};
	ListCell *cell;

	*traces = (Traces){sources->graph, types, wanted};
	traces->steps = palloc0(list_length(traces->graph->steps) * sizeof(TracedStep));
	traces->fields = hash_create("hierroll traces", 256, &options,
								 HASH_ELEM | HASH_FUNCTION | HASH_COMPARE | HASH_CONTEXT);

	/* The wanted steps go first, since a table that others read too must be looked up. */
	for (int others = 0; others <= 1; others++)
		foreach (cell, traces->graph->steps)
			if (is_source(lfirst(cell)) && is_wanted(traces, lfirst(cell)) != others)
				traces->steps[foreach_current_index(cell)].table =
					table_for_source(traces, sources, targets, lfirst(cell));
	return traces;
}

/* A dataset that is yet to come has the fields that `first` has found its writer to store. */
static void
add_fields_to_come(Traces *traces, TracedTable *table, Traces *first)
{
	List *names = candidate_names(first, table->writer);
	ListCell *cell;

	foreach (cell, names)
	{
		const Trace *written = find_real(first, table->writer, lfirst(cell));

		if (written != NULL && written->is_certain)
			trace_of_table(traces, table, lfirst(cell))->is_certain = true;
	}
}

Traces *
trace_fields(const TableSearch *sources, const TableSearch *targets, const Doc *types,
			 const bool *wanted)
{
	Traces *traces = traces_create(sources, targets, types, wanted);
	Traces *first = NULL;
	ListCell *cell;

	foreach (cell, traces->tables)
	{
		if (!table_is_to_come(lfirst(cell)))
			continue;
		if (first == NULL)
		{
			first = traces_create(sources, targets, types, wanted);
			trace_steps(first);
		}
		add_fields_to_come(traces, lfirst(cell), first);
	}
	trace_steps(traces);
	guess_types(traces, traces->graph);
	return traces;
}
