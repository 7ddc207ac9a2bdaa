/*
 * Finds the references along which criteria pass down.
 *
 * Going outwards from the executables that cascade, every reference is used unless it would close
 * a loop. An owner that is taken only when referenced must not hold back the rows that refer to it,
 * so criteria pass through such an executable only to those that they reach in no other way.
 */
#include "postgres.h"

#include "pipeline/plan/cascade.h"
#include "pipeline/plan/partial_order.h"
#include "pipeline/plan/table_references.h"

/*
 * A distance measures a path from an executable that cascades. Its low 32 bits count references.
 * Its high 32 bits count the referenced_only executables on the path, so a path through fewer of
 * those always wins.
 */
#define DETOUR ((int64) 1 << 32)
#define UNREACHED PG_INT64_MAX

/* A way for criteria to pass from a parent to a child. */
typedef struct Passage
{
	Executable *parent;
	Executable *child;
	Reference *reference;
	int64 distance; /* of the child, this way */
} Passage;

static bool
can_pass_down(const Executable *parent, const Executable *child)
{
	return parent->target != child->target && (is_delete(child) || !is_delete(parent));
}

static List *
add_passages(List *passages, Executable *child, Reference *reference)
{
	ListCell *cell;

	foreach (cell, child->plan->executables)
	{
		Executable *parent = lfirst(cell);
		Passage *passage;

		if (parent->target != reference->key->parent || !can_pass_down(parent, child))
			continue;
		passage = palloc(sizeof(Passage));
		*passage = (Passage){parent, child, reference, UNREACHED};
		passages = lappend(passages, passage);
	}
	return passages;
}

/* Returns each executable's shortest distance, by position, and sets that of each passage. */
static int64 *
measure_distances(const PipelinePlan *plan, const List *passages)
{
	int64 *distances = palloc(list_length(plan->executables) * sizeof(int64));
	bool changed = true;
	ListCell *cell;

	foreach (cell, plan->executables)
		distances[((Executable *) lfirst(cell))->position] =
			starts_cascade(lfirst(cell)) ? 0 : UNREACHED;
	while (changed)
	{
		changed = false;
		foreach (cell, passages)
		{
			Passage *passage = lfirst(cell);
			int64 from = distances[passage->parent->position];

			if (from == UNREACHED || !supplies_parents(passage->parent, passage->reference))
				continue;
			passage->distance = from + (from > 0 && passage->parent->referenced_only ? DETOUR : 1);
			if (passage->distance < distances[passage->child->position])
			{
				distances[passage->child->position] = passage->distance;
				changed = true;
			}
		}
	}
	return distances;
}

static int
compare_passages(const ListCell *a, const ListCell *b)
{
	const Passage *one = lfirst(a);
	const Passage *other = lfirst(b);

	if (one->distance != other->distance)
		return one->distance < other->distance ? -1 : 1;
	if (one->parent != other->parent)
		return one->parent->sequence - other->parent->sequence;
	return one->child->sequence - other->child->sequence;
}

/* A delete follows the deletes on its parent table, if there are any, and not the copies too. */
static void
add_cascade_parent(Reference *reference, Executable *parent)
{
	const Executable *other =
		reference->cascade_parents ? linitial(reference->cascade_parents) : parent;

	if (is_delete(parent) == is_delete(other))
		reference->cascade_parents = lappend(reference->cascade_parents, parent);
	else if (is_delete(parent))
		reference->cascade_parents = list_make1(parent);
}

/*
 * A table that is not in the pipeline cuts its descendants off from the criteria, and they would be
 * copied or deleted whole. This marks such a child, unless the child also lies above the table with
 * the criteria, as its owners do: those are meant to be taken whole.
 */
static void
find_gap(Executable *child, const int64 *distances)
{
	List *present = NIL;
	ListCell *cell;
	ListCell *other;

	foreach (cell, child->plan->executables)
		present = lappend_oid(present, ((Executable *) lfirst(cell))->target);
	foreach (cell, child->references)
	{
		const Reference *reference = lfirst(cell);
		List *above =
			reference->parent ? NIL : tables_above(child->plan, reference->key->parent, present);

		foreach (other, child->plan->executables)
		{
			const Executable *parent = lfirst(other);

			if (distances[parent->position] < DETOUR && !parent->referenced_only &&
				can_pass_down(parent, child) && list_member_oid(above, parent->target) &&
				!list_member_oid(tables_above(child->plan, parent->target, NIL), child->target))
				child->lost_cascade = reference;
		}
	}
}

/* Above a table that is copied whole, with_parents copies whole tables too. */
static void
take_whole_parents(const PipelinePlan *plan)
{
	List *whole = NIL;
	ListCell *cell;

	foreach (cell, plan->executables)
		if (((Executable *) lfirst(cell))->request->with_parents && takes_all_rows(lfirst(cell)))
			whole = lappend(whole, lfirst(cell));
	for (int i = 0; i < list_length(whole); i++)
	{
		foreach (cell, ((Executable *) list_nth(whole, i))->references)
		{
			Executable *parent = ((Reference *) lfirst(cell))->parent;

			if (parent != NULL && parent->is_implied)
				parent->referenced_only = false;
			if (parent != NULL && takes_all_rows(parent))
				whole = list_append_unique_ptr(whole, parent);
		}
	}
}

void
trace_cascades(PipelinePlan *plan)
{
	PartialOrder *order = partial_order_create(plan);
	List *passages = NIL;
	int64 *distances;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, plan->executables)
		foreach (inner, ((Executable *) lfirst(cell))->references)
			passages = add_passages(passages, lfirst(cell), lfirst(inner));
	distances = measure_distances(plan, passages);
	list_sort(passages, compare_passages);
	foreach (cell, passages)
	{
		Passage *passage = lfirst(cell);
		int64 nearest = distances[passage->child->position];

		if (nearest == UNREACHED)
		{
			if (distances[passage->parent->position] != UNREACHED &&
				passage->reference->parent_values == NIL && !passage->child->referenced_only)
				passage->child->lost_cascade = passage->reference;
		}
		else if (passage->distance / DETOUR == nearest / DETOUR &&
				 precede(order, passage->parent, passage->child))
			add_cascade_parent(passage->reference, passage->parent);
	}
	foreach (cell, plan->executables)
		if (takes_all_rows(lfirst(cell)))
			find_gap(lfirst(cell), distances);
	take_whole_parents(plan);

	/* An executable has more before it than any of those has, so the count sorts them. */
	Assert(plan->reading_order == NIL);
	for (int earlier = 0; earlier < list_length(plan->executables); earlier++)
		foreach (cell, plan->executables)
			if (count_preceding(order, lfirst(cell)) == earlier)
				plan->reading_order = lappend(plan->reading_order, lfirst(cell));
	Assert(list_length(plan->reading_order) == list_length(plan->executables));
}
