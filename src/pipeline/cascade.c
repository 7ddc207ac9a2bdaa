/*
 * Along which references criteria pass down.
 *
 * Going outwards from the executables that cascade, every reference is used unless it would close
 * a loop. An owner that is taken only when referenced must not hold back the rows that refer to it,
 * so criteria pass through such an executable only to those that they reach in no other way.
 */
#include "postgres.h"

#include "pipeline/pipeline.h"

/* A distance counts references, and each referenced_only executable passed as this many. */
#define DETOUR ((int64) 1 << 32)
#define UNREACHED PG_INT64_MAX

typedef struct Passage
{
	Executable *parent;
	Executable *child;
	Reference *reference;
	int64 distance; /* of the child, this way */
} Passage;

static bool
starts_cascade(const Executable *executable)
{
	return executable->cascade_criteria && executable->criteria != NULL;
}

bool
takes_all_rows(const Executable *executable)
{
	ListCell *cell;

	foreach (cell, executable->references)
		if (((Reference *) lfirst(cell))->cascade_parents != NIL)
			return false;
	return executable->criteria == NULL && !executable->referenced_only;
}

static bool
can_pass_down(const Executable *parent, const Executable *child)
{
	return parent->target != child->target && (is_delete(child) || !is_delete(parent));
}

static List *
add_passages(List *passages, Executable *child, Reference *reference)
{
	ListCell *cell;

	foreach (cell, child->pipeline->executables)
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

static int64 *
measure_distances(const Pipeline *pipeline, const List *passages)
{
	int64 *distances = palloc(list_length(pipeline->executables) * sizeof(int64));
	bool changed = true;
	ListCell *cell;

	foreach (cell, pipeline->executables)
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
 * A table that is left out cuts its descendants off from the criteria, and they would be copied or
 * deleted whole. One that is also above the criteria's table, such as its owners, is meant to be.
 */
static void
find_gap(Executable *child, const int64 *distances)
{
	List *present = NIL;
	ListCell *cell;
	ListCell *other;

	foreach (cell, child->pipeline->executables)
		present = lappend_oid(present, ((Executable *) lfirst(cell))->target);
	foreach (cell, child->references)
	{
		const Reference *reference = lfirst(cell);
		List *above = reference->parent ? NIL : tables_above(reference->key->parent, present);

		foreach (other, child->pipeline->executables)
		{
			const Executable *parent = lfirst(other);

			if (distances[parent->position] < DETOUR && !parent->referenced_only &&
				can_pass_down(parent, child) && list_member_oid(above, parent->target) &&
				!list_member_oid(tables_above(parent->target, NIL), child->target))
				child->lost_cascade = reference;
		}
	}
}

/* Above a table that is copied whole, with_parents copies whole tables too. */
static void
take_whole_parents(const Pipeline *pipeline)
{
	List *whole = NIL;
	ListCell *cell;

	foreach (cell, pipeline->executables)
		if (((Executable *) lfirst(cell))->with_parents && takes_all_rows(lfirst(cell)))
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
trace_cascades(Pipeline *pipeline)
{
	RunOrder *run_order = run_order_create(pipeline);
	List *passages = NIL;
	int64 *distances;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, pipeline->executables)
		foreach (inner, ((Executable *) lfirst(cell))->references)
			passages = add_passages(passages, lfirst(cell), lfirst(inner));
	distances = measure_distances(pipeline, passages);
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
				 precede(run_order, passage->parent, passage->child))
			add_cascade_parent(passage->reference, passage->parent);
	}
	foreach (cell, pipeline->executables)
		if (takes_all_rows(lfirst(cell)))
			find_gap(lfirst(cell), distances);
	take_whole_parents(pipeline);

	pipeline->reading_order = NIL;
	for (int earlier = 0; earlier < list_length(pipeline->executables); earlier++)
		foreach (cell, pipeline->executables)
			if (count_preceding(run_order, lfirst(cell)) == earlier)
				pipeline->reading_order = lappend(pipeline->reading_order, lfirst(cell));
}
