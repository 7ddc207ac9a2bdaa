/*
 * Adds the field Id to the digests that need it.
 *
 * Salesforce extracts a record's Id whether or not the digest lists it, and its own templates rely
 * on that. We add it only where a later node needs it, so that other tables can do without one.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "definition/read/dataflow/dataflow.h"
#include "pg/strings.h"

#define RECORD_ID "Id"

static bool
lists_id(const List *names)
{
	return find_string(names, RECORD_ID) >= 0;
}

/* What an unsupported step or a dataset holds is not known, so nothing is added for it. */
static bool
makes_id(const Step *step)
{
	ListCell *cell;

	if (step->unsupported != NULL)
		return true;
	if (step->kind != STEP_SOURCE)
		return step_find_computed(step, RECORD_ID) != NULL;
	foreach (cell, step->source.fields)
		if (strcmp(((SourceField *) lfirst(cell))->alias, RECORD_ID) == 0)
			return true;
	return step->source.is_dataset;
}

/* The inputs whose Id would be the step's. */
static List *
passing_inputs(const Step *step)
{
	if ((step->kind == STEP_COMPUTE && step->compute.drops_input) ||
		(step->kind == STEP_SLICE && step->slice.keeps != lists_id(step->slice.fields)))
		return NIL;
	return step->kind == STEP_JOIN ? list_make1(linitial(step->inputs)) : step->inputs;
}

static bool
any_has_id(const List *steps, const bool *has_id)
{
	ListCell *cell;

	foreach (cell, steps)
		if (has_id[((Step *) lfirst(cell))->number])
			return true;
	return false;
}

static bool
join_reads_right_id(const JoinStep *join)
{
	ListCell *cell;

	foreach (cell, join->fields)
		if (strcmp(((JoinField *) lfirst(cell))->name, RECORD_ID) == 0)
			return true;
	return lists_id(join->right_keys);
}

static bool
formulas_read_id(const Step *step)
{
	FormulaUses uses = {0};
	ListCell *cell;

	if (step->kind == STEP_COMPUTE)
	{
		if (lists_id(step->compute.partition_by))
			return true;
		foreach (cell, step->compute.order_by)
			if (strcmp(((SortKey *) lfirst(cell))->field, RECORD_ID) == 0)
				return true;
	}
	step_collect_uses(step, &uses);
	return lists_id(uses.fields);
}

/* The inputs that must have an Id for the step to run. */
static List *
inputs_read_for_id(const Step *step, const bool *has_id)
{
	bool reads;

	switch (step->kind)
	{
		case STEP_JOIN:
			return list_concat(lists_id(step->join.left_keys) ? passing_inputs(step) : NIL,
							   join_reads_right_id(&step->join) ? list_copy_tail(step->inputs, 1)
																: NIL);
		case STEP_APPEND:
			reads = !step->append.allows_disjoint && any_has_id(step->inputs, has_id);
			break;
		case STEP_SLICE:
			reads = lists_id(step->slice.fields);
			break;
		case STEP_HIERARCHY:
			reads = strcmp(step->hierarchy.self_field, RECORD_ID) == 0;
			break;
		default:
			reads = formulas_read_id(step) && !makes_id(step);
	}
	return reads ? step->inputs : NIL;
}

/* Follows the steps back to their digests. Returns whether any of those changed. */
static bool
add_id(List *steps, bool *has_id)
{
	bool added = false;

	for (steps = list_copy(steps); steps != NIL;)
	{
		Step *step = llast(steps);

		steps = list_delete_last(steps);
		if (has_id[step->number])
			continue;
		has_id[step->number] = true;
		steps = list_concat(steps, passing_inputs(step));

		/* "digest" reads a table from outside Salesforce. */
		if (step->kind == STEP_SOURCE && pg_strcasecmp(step->action, "digest") != 0)
		{
			SourceField *id = make_source_field(RECORD_ID, RECORD_ID);

			id->is_implied = true;
			step->source.fields = lappend(step->source.fields, id);
			added = true;
		}
	}
	return added;
}

void
dataflow_add_record_ids(Graph *graph)
{
	bool *has_id = palloc0(list_length(graph->steps) * sizeof(bool));
	bool added;

	/* An Id added for one node reaches the digest's other readers, which may be appends. */
	do
	{
		ListCell *cell;

		added = false;
		foreach (cell, graph->steps)
		{
			const Step *step = lfirst(cell);

			CHECK_FOR_INTERRUPTS();
			if (step->unsupported == NULL)
				added |= add_id(inputs_read_for_id(step, has_id), has_id);
			has_id[step->number] = makes_id(step) || any_has_id(passing_inputs(step), has_id);
		}
	} while (added);
}
