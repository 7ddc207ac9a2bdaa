/*
 * Turns a hierarchy over a LAG into a running concatenation.
 *
 * The format has no aggregate that lists a group's values, so Salesforce's templates take the path
 * of a value whose parent is its LAG. Groups share values, which as ids would have several parents
 * and mix one group's list into another's. So such a path is made where the LAG is, from the rows
 * before it in the partition. While the values are unique, that is the same path.
 */
#include "postgres.h"

#include "definition/read/dpe/dpe.h"

/* Whether each row comes out once, with the field as it went in. */
static bool
passes_on(const Step *step, const char *field)
{
	FormulaUses uses = {0};

	if (step->kind == STEP_HIERARCHY)
		return step->hierarchy.path_field == NULL || strcmp(step->hierarchy.path_field, field) != 0;
	if (step->kind != STEP_COMPUTE || step_find_computed(step, field) != NULL)
		return false;
	step_collect_uses(step, &uses);
	return !uses.multiplies_rows;
}

/* The step that makes the hierarchy's parent field as LAG of its self field, or NULL. */
static Step *
find_lag(const Step *step)
{
	const HierarchyStep *hierarchy = &step->hierarchy;
	Step *input = linitial(step->inputs);

	for (; passes_on(input, hierarchy->self_field); input = linitial(input->inputs))
	{
		const ComputedField *parent = step_find_computed(input, hierarchy->parent_field);

		if (parent != NULL)
			return input->compute.is_relative &&
						   formula_is_previous(parent->formula, hierarchy->self_field)
					   ? input
					   : NULL;
		if (!passes_on(input, hierarchy->parent_field))
			break;
	}
	return NULL;
}

/* A value that repeats the one before it is the same node, and so has the same path. */
static Formula *
chain_path(const HierarchyStep *hierarchy, const char *name, const char *place)
{
	Formula *self = formula_field(hierarchy->self_field, place);
	Formula *parent = formula_field(hierarchy->parent_field, place);
	Formula *before =
		formula_call(DIALECT_DPE, "lag", list_make1(formula_field(name, place)), place);
	Formula *separator = formula_text("\\", place);
	Formula *path = formula_call(
		DIALECT_DPE, "concat",
		list_make3(separator, hierarchy->includes_self ? self : parent, before), place);
	List *cases = list_make4(
		formula_call(DIALECT_DPE, "isnull", list_make1(self), place), formula_text(NULL, place),
		formula_call(DIALECT_DPE, "==", list_make2(self, parent), place), before);

	if (!hierarchy->includes_self)
		cases = list_concat(
			cases, list_make2(formula_call(DIALECT_DPE, "isnull", list_make1(parent), place),
							  formula_text("", place)));
	return formula_call(DIALECT_SAQL, "case when", lappend(cases, path), place);
}

static ComputedField *
text_field(const char *name, Formula *formula, bool is_hidden)
{
	ComputedField *field = make_computed_field(name, formula);

	field->declared.type = VALUE_TEXT;
	field->is_hidden = is_hidden;
	return field;
}

void
dpe_follow_chains(Graph *graph)
{
	ListCell *cell;

	foreach (cell, graph->steps)
	{
		Step *step = lfirst(cell);
		const char *place = step_place(step, NULL);
		const char *hidden = psprintf("path of %s", place);
		ComputedField *path;
		Step *lag;

		if (step->kind != STEP_HIERARCHY || step->hierarchy.totals != NIL ||
			step->hierarchy.percentage_field != NULL || (lag = find_lag(step)) == NULL)
			continue;
		lag->compute.fields =
			lappend(lag->compute.fields,
					text_field(hidden, chain_path(&step->hierarchy, hidden, place), true));
		path = text_field(step->hierarchy.path_field, formula_field(hidden, place), false);
		step->kind = STEP_COMPUTE;
		step->compute = (ComputeStep){list_make1(path)};
	}
}
