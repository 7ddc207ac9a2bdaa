/* Guesses the types of source fields, by carrying each typed use back through the steps. */
#include "postgres.h"

#include "miscadmin.h"

#include "definition/bind/guess.h"
#include "formula/infer_type.h"

/* A pass carries a type over one more comparison, key or append. Real files need two or three. */
#define MAX_PASSES 8

typedef struct GuessedField
{
	const char *name;
	ValueType *type; /* shared by all the fields that hold one value */
} GuessedField;

struct Guesses
{
	List *
		*fields; /* of GuessedField, for each step; a later one hides an earlier one of its name */
	List *current; /* those that the formula at hand can read */
	bool changed;
};

static ValueType *
find_type(const List *fields, const char *name)
{
	CHECK_FOR_INTERRUPTS();
	for (int i = list_length(fields) - 1; i >= 0; i--)
		if (strcmp(((GuessedField *) list_nth(fields, i))->name, name) == 0)
			return ((GuessedField *) list_nth(fields, i))->type;
	return NULL;
}

static List *
add_alias(List *fields, const char *name, ValueType *type)
{
	GuessedField *field = palloc(sizeof(GuessedField));

	*field = (GuessedField){name, type};
	return type != NULL ? lappend(fields, field) : fields;
}

static List *
add_field(List *fields, const char *name, ValueType declared)
{
	ValueType *type = palloc(sizeof(ValueType));

	*type = declared;
	return add_alias(fields, name, type);
}

static List *
input_fields(const Guesses *guesses, const Step *step, int input)
{
	return guesses->fields[((Step *) list_nth(step->inputs, input))->number];
}

/* Fields that a step drops stay in its list, which does no harm to a guess. */
static List *
step_fields(const Guesses *guesses, const Step *step)
{
	List *fields = step->inputs != NIL ? input_fields(guesses, step, 0) : NIL;
	FormulaUses uses = {0};
	ListCell *cell;

	if (step->kind == STEP_FILTER || step->kind == STEP_SLICE ||
		list_length(fields) > 2 * MAX_NODE_FIELDS)
		return fields;
	fields = list_copy(fields);
	if (step->kind == STEP_SOURCE)
	{
		step_collect_uses(step, &uses);
		foreach (cell, uses.fields)
			fields = add_field(fields, lfirst(cell), VALUE_UNKNOWN);
		foreach (cell, step->source.fields)
			fields = add_field(fields, ((SourceField *) lfirst(cell))->alias,
							   ((SourceField *) lfirst(cell))->declared.type);
	}
	else if (step->kind == STEP_COMPUTE)
		foreach (cell, step->compute.fields)
			fields = add_field(fields, ((ComputedField *) lfirst(cell))->name,
							   ((ComputedField *) lfirst(cell))->declared.type);
	else if (step->kind == STEP_JOIN)
		foreach (cell, step->join.fields)
		{
			const JoinField *field = lfirst(cell);

			fields =
				add_alias(fields, field->alias,
						  find_type(input_fields(guesses, step, field->from_right), field->name));
		}
	else if (step->kind == STEP_APPEND)
		for (int i = 1; i < list_length(step->inputs); i++)
			foreach (cell, input_fields(guesses, step, i))
				if (find_type(fields, ((GuessedField *) lfirst(cell))->name) == NULL)
					fields = lappend(fields, lfirst(cell));
	return fields;
}

/* Anything can be read as text, so a use as text tells nothing. */
static void
note_type(Guesses *guesses, ValueType *type, ValueType used_as)
{
	if (type == NULL || *type != VALUE_UNKNOWN ||
		(used_as != VALUE_NUMBER && used_as != VALUE_DATE && used_as != VALUE_DATETIME))
		return;
	*type = used_as == VALUE_NUMBER ? VALUE_NUMBER : VALUE_DATETIME;
	guesses->changed = true;
}

static void
note_alike(Guesses *guesses, ValueType *a, ValueType *b)
{
	if (a == NULL || b == NULL)
		return;
	note_type(guesses, a, *b);
	note_type(guesses, b, *a);
}

static ValueType
use_field(void *context, const char *name, ValueType used_as)
{
	Guesses *guesses = context;
	ValueType *type = find_type(guesses->current, name);
	const char *date = type == NULL ? implied_column_base(name) : NULL;

	note_type(guesses, type, used_as);
	if (date == NULL)
		return type != NULL ? *type : VALUE_UNKNOWN;
	note_type(guesses, find_type(guesses->current, date), VALUE_DATETIME);
	return strstr(name + strlen(date), "epoch") != NULL ? VALUE_NUMBER : VALUE_TEXT;
}

static void
note_computed(Guesses *guesses, const Step *step)
{
	ListCell *cell;

	/* The input's fields go last, because a computed field may read the one that it replaces. */
	guesses->current = list_concat_copy(guesses->current, input_fields(guesses, step, 0));
	foreach (cell, step->compute.order_by)
		use_field(guesses, ((SortKey *) lfirst(cell))->field, VALUE_UNKNOWN);
	foreach (cell, step->compute.fields)
	{
		const ComputedField *field = lfirst(cell);
		const ValueType *type = find_type(guesses->fields[step->number], field->name);

		formula_infer(field->formula, type != NULL ? *type : VALUE_UNKNOWN, use_field, guesses);
	}
	list_free(guesses->current);
}

static void
note_uses(Guesses *guesses, const Step *step)
{
	ListCell *cell, *other;

	guesses->current = guesses->fields[step->number];
	if (step->kind == STEP_SOURCE && step->source.filter != NULL)
		formula_infer(step->source.filter, VALUE_BOOLEAN, use_field, guesses);
	else if (step->kind == STEP_FILTER && step->filter.condition != NULL)
		formula_infer(step->filter.condition, VALUE_BOOLEAN, use_field, guesses);
	else if (step->kind == STEP_COMPUTE)
		note_computed(guesses, step);
	else if (step->kind == STEP_JOIN)
		forboth (cell, step->join.left_keys, other, step->join.right_keys)
			note_alike(guesses, find_type(input_fields(guesses, step, 0), lfirst(cell)),
					   find_type(input_fields(guesses, step, 1), lfirst(other)));
	else if (step->kind == STEP_APPEND)
		for (int i = 1; i < list_length(step->inputs); i++)
			foreach (cell, guesses->fields[step->number])
				note_alike(guesses, ((GuessedField *) lfirst(cell))->type,
						   find_type(input_fields(guesses, step, i),
									 ((GuessedField *) lfirst(cell))->name));
}

Guesses *
guess_types(const Graph *graph)
{
	Guesses *guesses = palloc0(sizeof(Guesses));
	ListCell *cell;

	guesses->fields = palloc0(list_length(graph->steps) * sizeof(List *));
	if (!graph->omits_source_types)
		return guesses;
	foreach (cell, graph->steps)
		guesses->fields[foreach_current_index(cell)] = step_fields(guesses, lfirst(cell));
	for (int pass = 0; pass < MAX_PASSES; pass++)
	{
		guesses->changed = false;
		foreach (cell, graph->steps)
			note_uses(guesses, lfirst(cell));
		if (!guesses->changed)
			break;
	}
	return guesses;
}

ValueType
guessed_type(const Guesses *guesses, const Step *source, const char *field)
{
	const ValueType *type = find_type(guesses->fields[source->number], field);

	return type != NULL ? *type : VALUE_UNKNOWN;
}
