/* Subtracts the unplaced ones among the facts concerned as they were, and adds those of now. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "stored/incremental/changes/row_search.h"
#include "stored/incremental/measures/delta_unplaced.h"

typedef struct ExampleSearch
{
	const Hierarchy *hierarchy;
	const Measure *measure;
	const char *example;
	MemoryContext row_context;
} ExampleSearch;

static bool
is_example(const TupleTableSlot *row, void *argument)
{
	ExampleSearch *search = argument;
	const Linker *linker = hierarchy_attachment(search->hierarchy, search->measure)->linker;
	const int32 *nodes;
	MemoryContext caller;
	bool is_same;

	if (hierarchy_linked_nodes(search->hierarchy, search->measure, row->tts_values, row->tts_isnull,
							   &nodes) > 0 ||
		!linker_row_has_link(linker, 0))
		return false;
	caller = MemoryContextSwitchTo(search->row_context);
	is_same = strcmp(search->example, linker_row_text(linker, 0)) == 0;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(search->row_context);
	return is_same;
}

/* Whether an unplaced one of the measure's rows has that link. */
static bool
has_example(const Hierarchy *hierarchy, const Measure *measure, const char *example)
{
	ExampleSearch search = {
		hierarchy, measure, example,
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES)};
	bool is_found = scope_has_row(measure->facts, measure->fact_filter, measure_link_parts(measure),
								  is_example, &search);

	MemoryContextDelete(search.row_context);
	return is_found;
}

/* Returns false if the amount cannot be taken off, as NaN and the infinities cannot. */
static bool
exchange_amounts(Unplaced *unplaced, const Unplaced *before, const Unplaced *now)
{
	if (unplaced->amount != NULL)
		unplaced->amount = numeric_copy(unplaced->amount);
	if (now->amount != NULL)
		unplaced_add_amount(unplaced, AGGREGATE_SUM, now->amount);
	if (before->amount == NULL)
		return true;
	unplaced_add_amount(
		unplaced, AGGREGATE_SUM,
		DatumGetNumeric(DirectFunctionCall1(numeric_uminus, NumericGetDatum(before->amount))));
	return value_is_finite(NumericGetDatum(before->amount));
}

static bool
amounts_are_equal(Numeric a, Numeric b)
{
	return a != NULL && b != NULL &&
		   DatumGetBool(DirectFunctionCall2(numeric_eq, NumericGetDatum(a), NumericGetDatum(b)));
}

/* Returns false if the best value may have gone. */
static bool
exchange_extremes(Unplaced *unplaced, Aggregate aggregate, const Unplaced *before,
				  const Unplaced *now)
{
	Unplaced rest = {0};
	Numeric stored = unplaced->amount;

	if (before->values == unplaced->values)
	{
		unplaced->amount = now->amount;
		return true;
	}
	if (now->amount != NULL)
		unplaced_add_amount(&rest, aggregate, now->amount);
	if (stored != NULL)
		unplaced_add_amount(&rest, aggregate, stored);
	unplaced->amount = rest.amount;
	return !amounts_are_equal(before->amount, rest.amount) ||
		   amounts_are_equal(now->amount, rest.amount);
}

void
delta_count_unplaced(const MeasureDelta *delta, const Shape *whole, const HierarchyPair *pair,
					 const DeltaRollups *rollups)
{
	Unplaced *unplaced = &delta->finding->unplaced;
	Unplaced before = rollup_unplaced(rollups->leaders[VERSION_BEFORE]);
	Unplaced now = rollup_unplaced(rollups->leaders[VERSION_NOW]);
	Aggregate aggregate = delta->state->shown->measure->aggregate;
	bool is_known = aggregate_info(aggregate)->is_invertible
						? exchange_amounts(unplaced, &before, &now)
						: exchange_extremes(unplaced, aggregate, &before, &now);
	List *measures = list_make1(delta->state->shown->measure);

	unplaced->placed_rows += now.placed_rows - before.placed_rows;
	unplaced->facts += now.facts - before.facts;
	unplaced->values += now.values - before.values;
	unplaced->lost_by_time += now.lost_by_time - before.lost_by_time;
	unplaced->unknown_counterparties += now.unknown_counterparties - before.unknown_counterparties;
	unplaced->example_counterparty = now.example_counterparty;
	if (unplaced->facts == 0)
	{
		unplaced->amount = NULL;
		unplaced->example_link = NULL;
		return;
	}

	/* The example must be a link that some fact still has. */
	if (unplaced->example_link == NULL || before.lost_by_time > 0 || now.lost_by_time > 0 ||
		(before.facts > 0 &&
		 has_example(pair->versions[VERSION_BEFORE], rollups->leading_measures[VERSION_BEFORE],
					 unplaced->example_link)))
		unplaced->example_link = now.example_link;
	if (!is_known || (unplaced->example_link == NULL && unplaced_is_problem(whole, delta->finding)))
	{
		Rollup *all = linitial(rollups_scan(hierarchy_read(whole, measures, NIL), measures));

		rollup_finish(all, delta->finding->periods.rows);
		*unplaced = rollup_unplaced(all);
	}
}
