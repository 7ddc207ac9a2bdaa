/*
 * Writes all the executables of a plan in order, and fills in each postponed reference as soon as
 * its parents are there.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pipeline/rows/remembered.h"
#include "pipeline/rows/step.h"
#include "pipeline/run/write_executables.h"

/*
 * Does an executable after this sequence insert parents of one of the child's postponed references?
 */
static bool
awaits_parents(const Executable *child, int sequence)
{
	ListCell *cell;
	ListCell *inner;

	foreach (cell, child->plan->executables)
	{
		const Executable *parent = lfirst(cell);

		foreach (inner, child->references)
			if (parent->sequence > sequence && inserts_rows(parent) &&
				((Reference *) lfirst(inner))->is_postponed &&
				((Reference *) lfirst(inner))->key->parent == parent->target)
				return true;
	}
	return false;
}

/* Defers the constraints of postponed references that cannot be NULL, or ends that. */
static void
set_constraints(const Executable *executable, bool deferred)
{
	const char *schema = get_namespace_name(get_rel_namespace(executable->target));
	ListCell *cell;

	foreach (cell, executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (reference->is_postponed && reference->is_constraint && !reference->may_be_null &&
			reference->key->deferrable && (deferred || !reference->key->initially_deferred))
			query_write(psprintf("SET CONSTRAINTS %s %s",
								 quote_qualified_identifier(schema, reference->key->name),
								 deferred ? "DEFERRED" : "IMMEDIATE"),
						NULL, NULL, NULL);
	}
}

static void
empty_postponed_of_deletes(const List *outcomes)
{
	ListCell *cell;

	foreach (cell, outcomes)
	{
		Outcome *outcome = lfirst(cell);

		if (is_delete(outcome->rows->executable))
			run_step(outcome->rows, empty_postponed, outcome);
	}
}

/* Fills in the references whose parents are all written once this sequence has run. */
static void
fill_postponed_after(const List *outcomes, int sequence)
{
	ListCell *cell;

	foreach (cell, outcomes)
	{
		Outcome *outcome = lfirst(cell);

		if (outcome->has_pending && !awaits_parents(outcome->rows->executable, sequence))
			run_step(outcome->rows, fill_postponed, outcome);
	}
}

List *
write_executables(const PipelineRows *pipeline_rows)
{
	List *outcomes = NIL;
	bool deleting = false;
	ListCell *cell;

	Assert(!pipeline_rows->collects_problems);
	foreach (cell, pipeline_rows->plan->executables)
	{
		Outcome *outcome = palloc0(sizeof(Outcome));

		outcome->rows = rows_of(pipeline_rows, lfirst(cell));
		outcomes = lappend(outcomes, outcome);
		set_constraints(lfirst(cell), true);
		if (is_remembered(lfirst(cell)))
			run_step(outcome->rows, forget_lost_rows, outcome->rows);
	}
	foreach (cell, outcomes)
	{
		Outcome *outcome = lfirst(cell);
		const Executable *executable = outcome->rows->executable;

		if (is_delete(executable) && !deleting)
		{
			empty_postponed_of_deletes(outcomes);
			deleting = true;
		}
		run_step(outcome->rows, write_taken_rows, outcome);
		fill_postponed_after(outcomes, executable->sequence);
	}
	foreach (cell, outcomes)
	{
		const Outcome *outcome = lfirst(cell);

		Assert(!outcome->has_pending);
		set_constraints(outcome->rows->executable, false);
	}
	save_remembered(pipeline_rows);
	return outcomes;
}
