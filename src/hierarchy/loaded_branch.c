/*
 * Loads a hierarchy that has a branch, marks the branch in it, and raises the problems that
 * concern it. What else was loaded, and what is wrong with that, must not show.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "hierarchy/branch_facts.h"
#include "hierarchy/chain.h"
#include "hierarchy/load.h"
#include "hierarchy/loaded_branch.h"
#include "pg/strings.h"

/* The list takes the place of the ranks that it has passed. */
static void
list_branch(LoadedBranch *branch, bool *contains)
{
	const Forest *forest = branch->hierarchy->forest;

	branch->nodes = forest_by_rank(forest);
	contains[branch->top] = true;
	for (int32 rank = forest_rank(forest, branch->top); rank < forest->count; rank++)
	{
		int32 node = branch->nodes[rank];
		const int32 *parents;

		CHECK_FOR_INTERRUPTS();
		for (int nth = forest_parents(forest, node, &parents); nth-- > 0;)
			contains[node] |= contains[parents[nth]];
		if (contains[node])
			branch->nodes[branch->count++] = node;
	}
}

static bool
has_loops(const Forest *forest)
{
	for (int32 node = 0; node < forest->count; node++)
		if (forest->flags[node].on_loop)
			return true;
	return false;
}

/* Adds to a branch all above it. Loops beneath it count too, since they make it incomplete. */
static void
mark_surroundings(const Hierarchy *hierarchy, bool *marked)
{
	const Forest *forest = hierarchy->forest;
	int32 *by_rank;

	if (has_loops(forest))
	{
		const Edge *edges = hierarchy->edges->edges;
		int32 count = hierarchy->edges->count;

		hierarchy_mark_reached(hierarchy, &edges->parent, &edges->child, EDGE_STRIDE, count,
							   marked);
		hierarchy_mark_reached(hierarchy, &edges->child, &edges->parent, EDGE_STRIDE, count,
							   marked);
		return;
	}
	by_rank = forest_by_rank(forest);
	for (int32 rank = forest->count; rank-- > 0;)
	{
		const int32 *parents;

		CHECK_FOR_INTERRUPTS();
		if (marked[by_rank[rank]])
			for (int nth = forest_parents(forest, by_rank[rank], &parents); nth-- > 0;)
				marked[parents[nth]] = true;
	}
	pfree(by_rank);
}

static bool
is_kind(const Problem *problem, const char *kind)
{
	return strcmp(problem->kind, kind) == 0;
}

/* A row without an id is in no branch. Some problems leave in doubt what is in one. */
static bool
concerns_wanted_node(const Hierarchy *hierarchy, const Problem *problem)
{
	int32 node;

	if (is_kind(problem, "closure table") || is_kind(problem, "no separator") ||
		is_kind(problem, "ambiguous parent") || is_kind(problem, "ambiguous child"))
		return true;
	if (problem->node_id == NULL)
		return false;
	node = hierarchy_find(hierarchy,
						  cast_from_text(hierarchy->ids->cast, cstring_to_text(problem->node_id)));

	/* The other node with that path, which may be a wanted one, has the same parent. */
	if (node != NO_NODE && is_kind(problem, "repeated path"))
		node = hierarchy->forest->parent[node];
	return node == NO_NODE || hierarchy->wanted[node];
}

/* hierroll.problems always lists the rows that give no edge, but only a weight misses them. */
static bool
matters(const Problem *problem, const List *measures)
{
	ListCell *cell;

	foreach (cell, measures)
		if (((Measure *) lfirst(cell))->weight != NULL)
			return true;
	return !is_kind(problem, "self edge") && !is_kind(problem, "missing child");
}

static void
raise_problems(const Hierarchy *hierarchy, const List *problems, const List *measures)
{
	List **warnings = &unconstify(EdgeSet *, hierarchy->edges)->warnings;
	List *warned_kinds = NIL;
	ListCell *cell;

	foreach (cell, problems)
	{
		const Problem *problem = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (!matters(problem, measures) || find_string(warned_kinds, problem->kind) >= 0 ||
			!concerns_wanted_node(hierarchy, problem))
			continue;
		if (problem->code != ERRCODE_WARNING)
			report_problem(NULL, *problem, problem->code, problem->message, problem->hint);
		warn_of_problem(NULL, warnings, *problem, problem->message, problem->hint);
		warned_kinds = lappend(warned_kinds, pstrdup(problem->kind));
	}
	hierarchy_refuse_breaks(hierarchy);
}

LoadedBranch *
branch_read_with_rest(const Shape *shape, const TypedId *top, List *measures)
{
	List *problems = NIL;
	Hierarchy *hierarchy = load_hierarchy(shape, measures, NIL, &problems);
	int32 count = hierarchy->forest->count;
	bool *contains = new_zeroed_array(bool, count);
	bool *wanted = new_zeroed_array(bool, count);
	LoadedBranch *branch = palloc(sizeof(LoadedBranch));

	*branch = (LoadedBranch){hierarchy, find_typed_id(hierarchy, top), contains};
	hierarchy->wanted = wanted;
	if (branch->top != NO_NODE)
	{
		list_branch(branch, contains);
		memcpy(wanted, contains, count * sizeof(bool));
		mark_surroundings(hierarchy, wanted);
		raise_problems(hierarchy, problems, measures);
	}
	branch->measures = attach_to_branch(hierarchy, contains, measures);
	return branch;
}

static LoadedBranch *
read_narrowed(NarrowedShape narrowed, const TypedId *top, List *measures)
{
	LoadedBranch *branch = branch_read_with_rest(narrowed.shape, top, measures);

	narrowed_shape_end(narrowed);
	return branch;
}

LoadedBranch *
branch_read(const Shape *shape, const TypedId *top, List *measures)
{
	return read_narrowed(shape_around(shape, top), top, measures);
}

LoadedBranch *
branch_read_alone(const Shape *shape, const TypedId *top, List *measures)
{
	return read_narrowed(shape_below(shape, top), top, measures);
}
