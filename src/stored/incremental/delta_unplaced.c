/* Adds the changed facts that match no node to the last refresh's count, and takes the removed off.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/memutils.h"

#include "rollup/rollup.h"
#include "stored/incremental/delta_unplaced.h"

enum
{
	CHANGED_COUNT,
	CHANGED_HAS_VALUE,
	CHANGED_AMOUNT, /* times the count */
	CHANGED_FIRST_LINK
};

typedef struct ChangeCounter
{
	MeasureDelta *delta;
	const Hierarchy *branch;
	const Measure *part;
	const char *added_link;
	MemoryContext result_context;
	MemoryContext row_context;
} ChangeCounter;

/* The example must be a link that some fact still has. */
static void
follow_example(ChangeCounter *counter, const Linker *linker, int64 count)
{
	Unplaced *unplaced = &counter->delta->finding->unplaced;
	MemoryContext caller = MemoryContextSwitchTo(counter->row_context);

	if (count > 0 && counter->added_link == NULL)
		counter->added_link =
			MemoryContextStrdup(counter->result_context, linker_row_text(linker, 0));
	else if (count < 0 && unplaced->example_link != NULL &&
			 strcmp(unplaced->example_link, linker_row_text(linker, 0)) == 0)
		unplaced->example_link = NULL;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(counter->row_context);
}

static void
add_amount(ChangeCounter *counter, Datum amount, int64 count)
{
	Unplaced *unplaced = &counter->delta->finding->unplaced;
	MemoryContext caller = MemoryContextSwitchTo(counter->row_context);
	Numeric number = DatumGetNumeric(amount);

	/* NaN and the infinities cannot be taken off. */
	counter->delta->needs_recount |= count < 0 && !value_is_finite(amount);
	MemoryContextSwitchTo(counter->result_context);
	unplaced_add_amount(unplaced, AGGREGATE_SUM, number);
	MemoryContextSwitchTo(caller);
}

static void
count_changed_row(TupleTableSlot *row, void *argument)
{
	ChangeCounter *counter = argument;
	Unplaced *unplaced = &counter->delta->finding->unplaced;
	const Linker *linker = hierarchy_attachment(counter->branch, counter->part)->linker;
	int64 count = DatumGetInt64(row->tts_values[CHANGED_COUNT]);
	const int32 *nodes;

	if (hierarchy_linked_nodes(counter->branch, counter->part, row->tts_values + CHANGED_FIRST_LINK,
							   row->tts_isnull + CHANGED_FIRST_LINK, &nodes) > 0)
		unplaced->placed_rows += count;
	else if (linker_row_has_link(linker, 0))
	{
		unplaced->facts += count;
		unplaced->values += count * DatumGetInt32(row->tts_values[CHANGED_HAS_VALUE]);
		if (!row->tts_isnull[CHANGED_AMOUNT])
			add_amount(counter, row->tts_values[CHANGED_AMOUNT], count);
		follow_example(counter, linker, count);
	}
}

static char *
changed_rows_query(const Measure *measure, const Measure *part)
{
	const char *value = measure->value ? measure->value->sql : "1";

	return psprintf("SELECT " CHANGE_COUNT "::pg_catalog.int8, pg_catalog.num_nonnulls(%s), "
					"pg_catalog.numeric_mul(%s, " CHANGE_COUNT "), %s FROM %s%s",
					value, aggregate_info(measure->aggregate)->is_numeric ? value : "NULL",
					expression_list_sql(measure_link_parts(part)), part->facts->from,
					where_clause(part->fact_filter));
}

void
delta_count_unplaced(MeasureDelta *delta, const Hierarchy *branch, const Measure *part)
{
	Unplaced *unplaced = &delta->finding->unplaced;
	ChangeCounter counter = {
		delta, branch, part, .result_context = GetMemoryChunkContext(delta->finding),
		.row_context =
			AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES)};
	List *types = list_concat(list_make3_oid(INT8OID, INT4OID, NUMERICOID),
							  expression_list_types(measure_link_parts(part)));

	query_read_typed(changed_rows_query(delta->finding->measure, part), part->facts->inputs, NULL,
					 types, count_changed_row, &counter);
	MemoryContextDelete(counter.row_context);

	if (unplaced->example_link == NULL)
		unplaced->example_link = counter.added_link;
	if (unplaced->facts == 0)
	{
		*unplaced = (Unplaced){.placed_rows = unplaced->placed_rows};
		delta->needs_recount = false;
	}
}

void
delta_finish_unplaced(const MeasureDelta *delta, const Shape *whole)
{
	MeasureFinding *finding = delta->finding;
	List *measures = list_make1(delta->state->shown->measure);

	if (delta->needs_recount ||
		(finding->unplaced.example_link == NULL && unplaced_is_problem(whole, finding)))
		finding->unplaced = rollup_unplaced(
			linitial(rollup_measures(hierarchy_read(whole, measures, NIL), measures)));
}
