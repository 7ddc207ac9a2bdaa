/* Guesses the types of source fields, by carrying each typed use back through the steps. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "definition/bind/guess.h"
#include "formula/infer_type.h"
#include "pg/cast.h"

/* A pass carries a type over one more comparison, key or append. Real files need two or three. */
#define MAX_PASSES 16

typedef struct Guesser
{
	Traces *traces;
	const Step *step;
	const ComputedField *field; /* whose formula is at hand, or NULL */
	bool changed;
} Guesser;

static bool
is_word(const char *text)
{
	Datum number;

	return text != NULL && text[0] != '\0' && !value_try_text(text, VALUE_NUMBER, &number);
}

/* Salesforce's ids are text, though a copy may keep them as numbers. */
ValueType
undeclared_type(const char *field, const char *default_text, Oid column_type)
{
	bool is_id = field_is_reference(field);

	if (column_type == UUIDOID || (column_type == NUMERICOID && is_id))
		return VALUE_TEXT;
	if (!is_integer_type(column_type))
		return VALUE_UNKNOWN;
	return is_id || is_word(default_text) ? VALUE_TEXT : VALUE_NUMBER;
}

void
guess_from_column(Trace *trace)
{
	const FoundColumn *column = trace->column;

	if (column == NULL || column->is_text)
	{
		trace->type = trace->given_type == VALUE_BOOLEAN ? VALUE_TEXT : trace->given_type;
		return;
	}
	trace->is_integer = is_integer_type(column->type);
	trace->type = undeclared_type(trace->field, NULL, column->type);
	if (trace->type == VALUE_UNKNOWN)
		trace->type = operand_from_column("NULL", column->type).type;
}

/* Returns whether anything has changed. Anything can be read as text, so that use tells nothing. */
static bool
note_use(Trace *trace, ValueType type, int uses)
{
	bool is_hint = (uses & USE_IS_HINT) != 0;
	bool takes_type;
	ListCell *cell;

	check_stack_depth();
	if (trace == NULL || (trace->type != VALUE_UNKNOWN && !trace->is_hint && trace->parts == NIL))
		return false;

	/* Dates are added and subtracted too, so the hint of a date outweighs that of a number. */
	takes_type =
		(type == VALUE_NUMBER || value_is_date(type)) &&
		(trace->type == VALUE_UNKNOWN ||
		 (trace->is_hint && (!is_hint || (value_is_date(type) && trace->type == VALUE_NUMBER))));
	if (trace->type == VALUE_TEXT || (!takes_type && (uses & ~USE_IS_HINT & ~trace->uses) == 0))
		return false;
	if (takes_type)
	{
		trace->type = type;
		trace->is_hint = is_hint;
	}
	trace->uses |= uses & ~USE_IS_HINT;
	if (!trace->is_implied)
		foreach (cell, trace->parts)
			note_use(lfirst(cell), type, uses);
	return true;
}

void
guess_from_source_field(Trace *trace, const SourceField *field)
{
	ValueType type = field->declared.type;

	/* Text may hold a date in the field's own format. */
	note_use(trace, type, value_is_date(type) ? USE_IS_HINT : 0);
	if (type == VALUE_UNKNOWN && is_word(field->default_text) &&
		!value_try_text(field->default_text, VALUE_DATETIME, &(Datum){0}))
		note_use(trace, VALUE_UNKNOWN, USE_WITH_WORD);
}

void
guess_date(Trace *trace)
{
	note_use(trace, VALUE_DATETIME, USE_IS_HINT);
}

/* An integer column may hold ids, so it does not make numbers of the text that it meets. */
static bool
carry_type(const Trace *from, Trace *to)
{
	if (from == NULL || to == NULL)
		return false;
	if (from->type == VALUE_TEXT || from->type == VALUE_MULTI || (from->uses & USE_WITH_WORD))
		return note_use(to, VALUE_UNKNOWN, USE_WITH_WORD);
	return note_use(to, from->type, from->is_hint || from->is_integer ? USE_IS_HINT : 0);
}

static void
note_alike(Guesser *guesser, Trace *a, Trace *b)
{
	guesser->changed |= carry_type(a, b);
	guesser->changed |= carry_type(b, a);
}

static ValueType
use_field(void *context, const char *name, ValueType used_as, int uses)
{
	Guesser *guesser = context;
	Trace *trace = trace_in_formula(guesser->traces, guesser->step, guesser->field, name);

	/* Each use of a date reads text in its own way, so the column itself is not converted. */
	if (value_is_date(used_as))
		guesser->changed |= note_use(trace, VALUE_DATETIME, uses | USE_IS_HINT);
	else
		guesser->changed |= note_use(trace, used_as, uses);
	if (trace == NULL || (trace->is_hint && trace->type == VALUE_NUMBER))
		return VALUE_UNKNOWN;
	return trace->type;
}

static Trace *
input_field(const Guesser *guesser, int input, const char *name)
{
	return name ? trace_find(guesser->traces, list_nth(guesser->step->inputs, input), name) : NULL;
}

static void
note_input(Guesser *guesser, int input, const char *name, ValueType type, int uses)
{
	guesser->changed |= note_use(input_field(guesser, input, name), type, uses);
}

static void
note_computed(Guesser *guesser, const ComputeStep *compute)
{
	ListCell *cell;

	foreach (cell, compute->order_by)
		note_input(guesser, 0, ((SortKey *) lfirst(cell))->field, VALUE_UNKNOWN, USE_SORTED);
	foreach (cell, compute->fields)
	{
		const ComputedField *field = lfirst(cell);
		Trace *trace = trace_before_schemas(guesser->traces, guesser->step, field->name);
		bool is_open = field->declared.type == VALUE_UNKNOWN;
		ValueType type;

		/* A field without a type has that of its formula, and hands its own uses on to that. */
		guesser->field = field;
		type = formula_infer(field->formula, is_open ? trace->type : field->declared.type,
							 is_open ? trace->uses | (trace->is_hint ? USE_IS_HINT : 0) : 0,
							 use_field, guesser);
		if (is_open && trace->type == VALUE_UNKNOWN && type != VALUE_UNKNOWN)
		{
			trace->type = type;
			guesser->changed = true;
		}
	}
	guesser->field = NULL;
}

static void
note_joined(Guesser *guesser, const JoinStep *join)
{
	ListCell *cell, *other;

	forboth (cell, join->left_keys, other, join->right_keys)
		note_alike(guesser, input_field(guesser, 0, lfirst(cell)),
				   input_field(guesser, 1, lfirst(other)));
	foreach (cell, join->fields)
	{
		const JoinField *field = lfirst(cell);

		if (join->kind == JOIN_KIND_UPDATE)
			note_alike(guesser, input_field(guesser, 0, field->alias),
					   input_field(guesser, 1, field->name));
		else if (join->kind == JOIN_KIND_LOOKUP_ALL && field->from_right)
			note_input(guesser, 1, field->name, VALUE_UNKNOWN, USE_COLLECTED);
	}
	if (join->kind == JOIN_KIND_LOOKUP_ALL)
		foreach (cell, joined_traces(guesser->traces, guesser->step))
			guesser->changed |= note_use(lfirst(cell), VALUE_UNKNOWN, USE_COLLECTED);
}

/* A schema restates the types that the fields have in Salesforce. */
static void
note_schema(Guesser *guesser, int index)
{
	const Schema *schema = list_nth(guesser->step->schemas, index);
	ListCell *cell;

	foreach (cell, schema->changes)
	{
		const FieldChange *change = lfirst(cell);
		ValueType type = change->declared.type;

		guesser->changed |=
			note_use(trace_after_schemas(guesser->traces, guesser->step, index, change->name), type,
					 type == VALUE_TEXT	   ? USE_WITH_WORD
					 : value_is_date(type) ? USE_IS_HINT
										   : 0);
	}
}

static void
note_appended(Guesser *guesser)
{
	ListCell *cell, *part;

	foreach (cell, appended_traces(guesser->traces, guesser->step))
		foreach (part, ((Trace *) lfirst(cell))->parts)
			note_alike(guesser, lfirst(cell), lfirst(part));
}

static void
note_statistics(Guesser *guesser, const List *fields)
{
	ListCell *cell;

	foreach (cell, fields)
	{
		const AggregateField *field = lfirst(cell);
		bool is_extreme = field->statistic == STATISTIC_MIN || field->statistic == STATISTIC_MAX;

		if (is_extreme && guesser->step->kind == STEP_AGGREGATE)
			note_input(guesser, 0, field->field, VALUE_UNKNOWN, USE_SORTED);
		else if (field->statistic != STATISTIC_COUNT && field->statistic != STATISTIC_UNIQUE)
			note_input(guesser, 0, field->field, VALUE_NUMBER, 0);
	}
}

static void
note_step(Guesser *guesser, const Step *step)
{
	guesser->step = step;
	if (step->unsupported != NULL)
		return;
	for (int i = 0; i < list_length(step->schemas); i++)
		note_schema(guesser, i);
	if (step->kind == STEP_SOURCE && step->source.filter != NULL)
		formula_infer(step->source.filter, VALUE_BOOLEAN, 0, use_field, guesser);
	else if (step->kind == STEP_FILTER && step->filter.condition != NULL)
		formula_infer(step->filter.condition, VALUE_BOOLEAN, 0, use_field, guesser);
	else if (step->kind == STEP_COMPUTE)
		note_computed(guesser, &step->compute);
	else if (step->kind == STEP_JOIN)
		note_joined(guesser, &step->join);
	else if (step->kind == STEP_APPEND)
		note_appended(guesser);
	else if (step->kind == STEP_AGGREGATE)
		note_statistics(guesser, step->aggregate.fields);
	else if (step->kind == STEP_HIERARCHY)
	{
		note_statistics(guesser, step->hierarchy.totals);
		note_input(guesser, 0, step->hierarchy.percentage_field, VALUE_NUMBER, 0);
	}
}

/* What a definition reads of its own dataset is what it has written there. */
static void
note_own_dataset(Guesser *guesser, const TracedTable *table)
{
	ListCell *cell;

	if (table->writer == NULL)
		return;
	foreach (cell, table->fields)
	{
		Trace *field = lfirst(cell);

		if (field->is_certain || field->is_read)
			note_alike(guesser, field, trace_find(guesser->traces, table->writer, field->name));
	}
}

void
guess_types(Traces *traces, const Graph *graph)
{
	Guesser guesser = {traces, .changed = true};
	ListCell *cell;

	for (int pass = 0; pass < MAX_PASSES && guesser.changed; pass++)
	{
		guesser.changed = false;
		foreach (cell, graph->steps)
			note_step(&guesser, lfirst(cell));
		foreach (cell, traced_tables(traces))
			note_own_dataset(&guesser, lfirst(cell));
	}
}

ValueType
likely_type(const Trace *trace)
{
	if (trace->given_type != VALUE_UNKNOWN)
		return trace->given_type;
	return trace->uses & USE_WITH_WORD ? VALUE_UNKNOWN : trace->type;
}

ValueType
type_of_text(const Trace *trace)
{
	if (trace->given_type == VALUE_UNKNOWN && field_is_reference(trace->field))
		return VALUE_UNKNOWN;

	/* A lookup of several values gives the earliest of dates, and so must see them as such. */
	if (trace->is_hint && !(value_is_date(trace->type) && (trace->uses & USE_COLLECTED)))
		return VALUE_UNKNOWN;
	return likely_type(trace);
}
