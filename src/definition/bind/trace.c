/* Finds, for a name at any step, the value that it stands for. */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"

#include "definition/bind/guess.h"
#include "definition/bind/mapping.h"
#include "definition/bind/trace_state.h"
#include "definition/dataset_field.h"
#include "formula/infer_type.h"
#include "pg/memory.h"
#include "pg/relation.h"
#include "pg/strings.h"

/* A pass carries a dataset's fields over one more append. Real files need two. */
#define MAX_PASSES 16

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

FieldEntry *
trace_entry(const Traces *traces, const void *owner, const char *name)
{
	CHECK_FOR_INTERRUPTS();
	return hash_search(traces->fields, &(FieldKey){owner, name}, HASH_FIND, NULL);
}

Trace *
trace_remember(Traces *traces, const void *owner, const char *name, Trace *trace)
{
	bool found;
	FieldEntry *entry = hash_search(traces->fields, &(FieldKey){owner, name}, HASH_ENTER, &found);

	if (!found)
		entry->is_listed = false;
	return entry->trace = trace;
}

Trace *
trace_create(ValueType type, Trace *part)
{
	Trace *trace = palloc0(sizeof(Trace));

	trace->type = type;
	trace->is_certain = true;
	trace->parts = part != NULL ? list_make1(part) : NIL;
	return trace;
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
	const FieldEntry *entry = trace_entry(traces, table, name);
	Trace *trace;

	if (entry != NULL)
		return entry->trace;
	trace = trace_create(VALUE_UNKNOWN, NULL);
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
	return trace_remember(traces, table, name, trace);
}

static bool
is_whole_join(const Step *step)
{
	return step->kind == STEP_JOIN && step->join.right_prefix != NULL && step->unsupported == NULL;
}

bool
step_passes_fields_on(const Step *step)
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

	return strncmp(name, prefix, length) == 0 ? trace_find_real(traces, input, name + length)
											  : NULL;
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
			trace = likelier(trace, trace_find_real(traces, input_of(step, 1),
													((JoinField *) lfirst(cell))->name));
	return trace;
}

static Trace *
find_appended(Traces *traces, const Step *step, const char *name)
{
	Trace *trace = trace_create(VALUE_UNKNOWN, NULL);
	ListCell *cell;

	trace->is_certain = false;
	trace->allows_absent = step->append.allows_disjoint;
	foreach (cell, step->inputs)
	{
		Trace *part = step->append.is_mapped && foreach_current_index(cell) == 1
						  ? find_mapped(traces, step, name)
						  : trace_find_real(traces, lfirst(cell), name);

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
	while ((entry = trace_entry(traces, step, name)) == NULL && step_passes_fields_on(step) &&
		   !is_whole_join(step) && input_of(step, 0)->schemas == NIL)
		step = input_of(step, 0);
	if (entry != NULL)
		trace = entry->trace;
	else if (reads_whole_dataset(step))
		trace = trace_of_table(traces, traced_table(traces, step), name);
	else if (step->kind == STEP_APPEND)
		trace = trace_remember(traces, step, name, find_appended(traces, step, name));
	else if (is_whole_join(step))
		trace = trace_remember(traces, step, name, find_joined(traces, step, name));
	else if (step_passes_fields_on(step))
		trace = trace_find_real(traces, input_of(step, 0), name);
	return trace_remember(traces, start, name, trace);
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
	if ((entry = trace_entry(traces, schema, name)) != NULL)
		return entry->trace;
	foreach (cell, schema->changes)
	{
		const FieldChange *change = lfirst(cell);

		if (strcmp(change->new_name, name) == 0 && schema_keeps(schema, change->name))
			trace = likelier(trace, trace_after_schemas(traces, step, count - 1, change->name));
	}
	if (schema_find_change(schema, name) == NULL && schema_keeps(schema, name))
		trace = likelier(trace, trace_after_schemas(traces, step, count - 1, name));
	return trace_remember(traces, schema, name, trace);
}

Trace *
trace_find_real(Traces *traces, const Step *step, const char *name)
{
	return trace_after_schemas(traces, step, list_length(step->schemas), name);
}

/* Reading X_Year reads X, and suggests that it is a date. */
static Trace *
implied_trace(Trace *date, const char *name)
{
	Trace *trace = trace_create(implied_column_type(name), date);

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
	Trace *trace = trace_find_real(traces, step, name);
	const char *base;
	Trace *date;

	if ((trace != NULL && trace->is_certain) || (base = date_behind(traces, name)) == NULL ||
		(date = trace_find_real(traces, step, base)) == NULL)
		return trace;
	return implied_trace(date, name);
}

Trace *
trace_mark_read(Traces *traces, Trace *trace, bool is_required)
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
			trace_mark_read(traces, lfirst(cell), is_required);
	return trace;
}

Trace *
trace_read(Traces *traces, const Step *reader, const Step *step, const char *name)
{
	return trace_mark_read(traces, trace_find(traces, step, name), is_wanted(traces, reader));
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
	input = trace_find_real(traces, input_of(step, 0), name);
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
		return trace_mark_read(traces, trace_of_table(traces, traced_table(traces, step), name),
							   is_wanted(traces, step));
	if (user != NULL && (trace = find_sibling(traces, step, user, name)) != NULL)
		return trace;
	if (user != NULL && base != NULL && (trace = find_sibling(traces, step, user, base)) != NULL)
		return implied_trace(trace, name);
	return trace_read(traces, step, input_of(step, 0), name);
}

void
trace_add_field(Traces *traces, const Step *step, const char *name, Trace *trace)
{
	TracedStep *traced = &traces->steps[step->number];

	if (name == NULL)
		return;
	trace_remember(traces, step, name, trace);
	traced->names = lappend(traced->names, unconstify(char *, name));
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
		trace_fields_to_come(traces, lfirst(cell), first);
	}
	trace_steps(traces);
	guess_types(traces, traces->graph);
	return traces;
}
