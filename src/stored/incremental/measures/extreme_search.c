/*
 * A child's total counts as it is unless one of the top's own facts has just that value. Such a
 * child is opened: its facts are told from the top's one by one, and its children judged in turn.
 * A branch whose total does not beat the best so far is passed over.
 *
 * All searches go in rounds, so that one query opens the nodes that any of them has come to.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "stored/incremental/measures/extreme_children.h"
#include "stored/incremental/measures/extreme_facts.h"
#include "stored/incremental/measures/extreme_search.h"

typedef struct ChildSearch
{
	ExtremeRow *top;
	KeyMap *own;   /* the numbers of the top's facts */
	KeyMap *met;   /* the places of the rows that it has come to, perhaps by several routes */
	List *waiting; /* those that are yet to be opened */
	List *opening; /* those that this round opens */
} ChildSearch;

/* Returns whether the set lacked the number. */
static bool
note_number(KeyMap *set, int32 number, bool adds)
{
	KeyList probe = {.layout = &word_layout, .entries = &(uint64){number}, .count = 1};
	int32 found;

	keymap_lookup(set, &probe, &found);
	if (found != NO_KEY)
		return false;
	if (adds)
		keymap_intern(set, &probe, &found);
	return true;
}

static bool
has_fact_with_value(const ExtremeRows *rows, const ExtremeRow *row, Numeric value)
{
	int low = 0;
	int high = list_length(row->facts);

	while (low < high)
	{
		int middle = low + (high - low) / 2;
		Numeric own = ((OwnFact *) list_nth(row->facts, middle))->value;

		if (extreme_beats(rows, own, value))
			low = middle + 1;
		else if (extreme_beats(rows, value, own))
			high = middle;
		else
			return true;
	}
	return false;
}

static void
judge_children(const ExtremeRows *rows, ChildSearch *search, const ExtremeRow *parent)
{
	Numeric *best = &search->top->values[CHILD_FACTS];
	ListCell *cell;

	foreach (cell, parent->children)
	{
		ExtremeRow *child = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (!extreme_beats(rows, child->values[ALL_FACTS], *best))
			continue;
		if (!has_fact_with_value(rows, search->top, child->values[ALL_FACTS]))
			*best = child->values[ALL_FACTS];
		else if (note_number(search->met, child->place, true))
			search->waiting = lappend(search->waiting, child);
	}
}

static void
judge_facts(const ExtremeRows *rows, const ChildSearch *search, const ExtremeRow *row)
{
	Numeric *best = &search->top->values[CHILD_FACTS];
	ListCell *cell;

	foreach (cell, row->facts)
	{
		const OwnFact *fact = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (note_number(search->own, fact->number, false))
		{
			*best = extreme_of(rows, *best, fact->value);
			return;
		}
	}
}

static ChildSearch *
begin_search(const ExtremeRows *rows, ExtremeRow *top)
{
	ChildSearch *search = palloc(sizeof(ChildSearch));
	ListCell *cell;

	*search = (ChildSearch){top, keymap_create(&word_layout), keymap_create(&word_layout)};
	foreach (cell, top->facts)
		note_number(search->own, ((OwnFact *) lfirst(cell))->number, true);
	judge_children(rows, search, top);
	return search;
}

/*
 * Takes the rows to open off the end of the list, and so goes deep first. Many branches may tie,
 * but each of the top's facts spoils few, so it takes no more than there are of those.
 */
static List *
take_waiting(const ExtremeRows *rows, ChildSearch *search)
{
	List *taken = NIL;

	while (search->waiting != NIL && list_length(taken) < list_length(search->top->facts))
	{
		ExtremeRow *row = llast(search->waiting);

		search->waiting = list_delete_last(search->waiting);
		if (extreme_beats(rows, row->values[ALL_FACTS], search->top->values[CHILD_FACTS]))
			taken = lappend(taken, row);
	}
	return taken;
}

/* Returns the searches that may not have ended. */
static List *
search_one_round(ExtremeRows *rows, List *searches)
{
	List *going = NIL;
	List *opened = NIL;
	ListCell *cell;
	ListCell *row;

	foreach (cell, searches)
	{
		ChildSearch *search = lfirst(cell);

		search->opening = take_waiting(rows, search);
		opened = list_concat(opened, search->opening);
		if (search->opening != NIL)
			going = lappend(going, search);
	}
	extreme_facts_read(rows, opened);
	extreme_children_read(rows, opened);
	foreach (cell, going)
		foreach (row, ((ChildSearch *) lfirst(cell))->opening)
		{
			judge_facts(rows, lfirst(cell), lfirst(row));
			judge_children(rows, lfirst(cell), lfirst(row));
		}
	return going;
}

void
extreme_search_below(ExtremeRows *rows, List *tops)
{
	List *searches = NIL;
	ListCell *cell;

	extreme_facts_read(rows, tops);
	foreach (cell, tops)
		searches = lappend(searches, begin_search(rows, lfirst(cell)));
	while (searches != NIL && rows->obstacle == NULL)
		searches = search_one_round(rows, searches);
}
