/*
 * A stored extreme is the better of two: that of the facts concerned as they were, and that of all
 * other facts, which has not changed. If the stored one beats the first, it is the second. If it
 * does not beat the facts concerned as they are now, nor does the second. Either way the new
 * extreme is the better of the stored one and theirs.
 *
 * Otherwise the stored extreme is lost, and is looked for anew: a node's own value among its facts,
 * and its child value among its children's totals, from the bottom up.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "stored/incremental/measures/concerned_facts.h"
#include "stored/incremental/measures/extreme_children.h"
#include "stored/incremental/measures/extreme_delta.h"
#include "stored/incremental/measures/extreme_facts.h"
#include "stored/incremental/measures/extreme_search.h"

typedef struct Settlement
{
	ExtremeRows *rows;
	List *lost[ALL_FACTS]; /* the ExtremeRows that have lost their own, and their child, value */
	List *unchanged;	   /* by place, whether the row is sure to stay as it is stored */
} Settlement;

/* A node that comes or goes has no facts but those concerned. */
static bool
is_of_lasting_node(const MeasureDelta *delta, const TupleTableSlot *slot)
{
	return !slot->tts_isnull[0] && !slot->tts_isnull[delta_new_id_column(delta)];
}

/* The slot has a row of the delta, and then its stored row. */
static void
compare_with_stored(TupleTableSlot *slot, void *argument)
{
	Settlement *settlement = argument;
	ExtremeRows *rows = settlement->rows;
	const MeasureDelta *delta = rows->delta;
	int first_stored = delta->rows->columns->natts;
	ExtremeRow *row;
	bool on_loop;
	bool is_unchanged;

	if (!is_of_lasting_node(delta, slot))
		return;
	row = extreme_row_add(rows, slot->tts_values, slot->tts_isnull);
	on_loop = rows->pair->versions[VERSION_NOW]->forest->flags[row->node].on_loop;
	is_unchanged = delta->groups == 0 && !node_is_recast(rows->pair, VERSION_NOW, row->node) &&
				   !slot->tts_isnull[first_stored + SUMMARY_COLUMN_NODE_ID];
	for (FactSet set = OWN_FACTS; set <= (on_loop ? OWN_FACTS : CHILD_FACTS); set++)
	{
		Numeric stored = extreme_at(slot, first_stored + SUMMARY_COLUMN_FIRST_VALUE + set);
		Numeric before = extreme_at(slot, delta_earlier_extreme_column(delta) + set);
		Numeric now = extreme_at(slot, delta_part_column(delta, PART_EXTREME) + set);
		bool is_lost = extreme_beats(rows, stored, now) && !extreme_beats(rows, stored, before);

		row->values[set] = is_lost ? now : extreme_of(rows, stored, now);
		if (is_lost)
			settlement->lost[set] = lappend(settlement->lost[set], row);
		is_unchanged &= !is_lost && row->values[set] == stored;
	}
	if (!on_loop)
		row->values[ALL_FACTS] = extreme_of(rows, row->values[OWN_FACTS], row->values[CHILD_FACTS]);
	settlement->unchanged = lappend_int(settlement->unchanged, is_unchanged);
}

static void
find_own_values(ExtremeRows *rows, const List *lost)
{
	ListCell *cell;

	extreme_facts_read(rows, lost);
	foreach (cell, lost)
	{
		ExtremeRow *row = lfirst(cell);

		if (row->facts != NIL)
			row->values[OWN_FACTS] = ((OwnFact *) linitial(row->facts))->value;
		if (!rows->pair->versions[VERSION_NOW]->forest->flags[row->node].on_loop)
			row->values[ALL_FACTS] =
				extreme_of(rows, row->values[OWN_FACTS], row->values[CHILD_FACTS]);
	}
}

static int
compare_lowest_first(const void *a, const void *b, void *forest)
{
	return forest_rank(forest, ((const ExtremeRow *) lfirst((const ListCell *) b))->node) -
		   forest_rank(forest, ((const ExtremeRow *) lfirst((const ListCell *) a))->node);
}

/* A child value leaves out the node's own facts, of which none beats its own value. */
static void
find_child_values(ExtremeRows *rows, List *lost)
{
	bool is_linked_once =
		facts_have_one_node(rows->plan->stored->shape, rows->delta->state->shown->measure);
	List *in_doubt = NIL;
	ListCell *cell;
	ListCell *child;

	if (lost == NIL)
		return;
	extreme_children_read(rows, lost);
	qsort_interruptible(lost->elements, list_length(lost), sizeof(ListCell), compare_lowest_first,
						unconstify(Forest *, rows->pair->versions[VERSION_NOW]->forest));
	foreach (cell, lost)
	{
		ExtremeRow *row = lfirst(cell);
		Numeric below = row->values[CHILD_FACTS];

		CHECK_FOR_INTERRUPTS();
		foreach (child, row->children)
			below = extreme_of(rows, below, ((ExtremeRow *) lfirst(child))->values[ALL_FACTS]);
		row->values[ALL_FACTS] = extreme_of(rows, row->values[OWN_FACTS], below);
		if (is_linked_once || extreme_beats(rows, below, row->values[OWN_FACTS]))
			row->values[CHILD_FACTS] = below;
		else if (below != row->values[CHILD_FACTS])
			in_doubt = lappend(in_doubt, row);
	}
	extreme_search_below(rows, in_doubt);
}

static RowStore *
settled_rows(const Settlement *settlement)
{
	ExtremeRows *rows = settlement->rows;
	const MeasureDelta *delta = rows->delta;
	RowStore *settled = changes_new_rows(rows->changes, delta->rows->columns);
	int first = delta_part_column(delta, PART_EXTREME);
	TupleTableSlot *slot;

	rowstore_rewind(delta->rows);
	while ((slot = rowstore_next(delta->rows)) != NULL)
	{
		const ExtremeRow *row = is_of_lasting_node(delta, slot)
									? extreme_row_find(rows, slot->tts_values, slot->tts_isnull)
									: NULL;

		CHECK_FOR_INTERRUPTS();
		if (row != NULL && list_nth_int(settlement->unchanged, row->place))
			continue;
		for (FactSet set = 0; set < FACT_SETS && row != NULL; set++)
		{
			slot->tts_values[first + set] = NumericGetDatum(row->values[set]);
			slot->tts_isnull[first + set] = row->values[set] == NULL;
		}
		rowstore_add(settled, slot->tts_values, slot->tts_isnull);
	}
	return settled;
}

void
extreme_delta_settle(const RefreshPlan *plan, Changes *changes, const HierarchyPair *pair,
					 MeasureDelta *delta)
{
	ExtremeRows *rows = extreme_rows_create(plan, changes, pair, delta);
	Settlement settlement = {rows};
	QueryInputs inputs = {0};

	if (rowstore_count(delta->rows) == 0)
		return;
	rowstore_offer(delta->rows, &inputs);
	query_read(psprintf("SELECT * FROM %s delta LEFT JOIN LATERAL (%s) stored ON true",
						delta->rows->name, delta_stored_row_query(delta, PART_EXTREME, "delta.c0")),
			   &inputs, "comparing extremes", compare_with_stored, &settlement);
	if (climbs_history(delta_timing(delta)) &&
		(settlement.lost[OWN_FACTS] != NIL || settlement.lost[CHILD_FACTS] != NIL))
	{
		delta_give_reason(delta,
						  "measure \"%s\" has lost an extreme, and its facts climb past trees");
		return;
	}
	find_own_values(rows, settlement.lost[OWN_FACTS]);
	find_child_values(rows, settlement.lost[CHILD_FACTS]);
	delta->reason = rows->obstacle;
	if (delta->reason == NULL)
		delta->rows = settled_rows(&settlement);
}
