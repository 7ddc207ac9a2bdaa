/* Refuses, lists and warns of the missing parents and loops that keep nodes from a root. */
#include "postgres.h"

#include "miscadmin.h"

#include "hierarchy/hierarchy.h"
#include "hierarchy/history.h"
#include "hierarchy/load.h"

#define BREAK_HINT                                                                                 \
	"hierroll.problems lists all such nodes. Correct them, or give another missing_parents."

static inline bool
is_wanted(const Hierarchy *hierarchy, int32 node)
{
	return hierarchy->wanted == NULL || hierarchy->wanted[node];
}

/* With several parents, a node that reaches a root may still name one that is missing. */
void
hierarchy_refuse_breaks(const Hierarchy *hierarchy)
{
	const EdgeSet *edges = hierarchy->edges;

	if (hierarchy->shape->missing_parents != MISSING_PARENTS_ERROR)
		return;
	for (int32 i = 0; i < edges->count; i++)
	{
		Edge edge = edges->edges[i];

		CHECK_FOR_INTERRUPTS();
		if (!is_wanted(hierarchy, hierarchy->renumbered[edge.child]))
			continue;
		if (edge.parent <= MISSING_NODE)
			ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
					errmsg("the parent \"%s\" of node \"%s\" does not exist",
						   edges_parent_text(edges, i), ids_text(hierarchy->ids, edge.child)),
					errhint(BREAK_HINT));
		if (hierarchy->forest->flags[hierarchy->renumbered[edge.child]].on_loop)
			ereport(ERROR, errcode(ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION),
					errmsg("node \"%s\" is its own ancestor", ids_text(hierarchy->ids, edge.child)),
					errhint(BREAK_HINT));
	}
}

List *
hierarchy_problems(const Shape *shape)
{
	List *problems = NIL;
	const Hierarchy *hierarchy = load_hierarchy(shape, NIL, NIL, &problems);
	const EdgeSet *edges = hierarchy->edges;

	for (int32 i = 0; i < edges->count; i++)
	{
		Edge edge = edges->edges[i];
		int32 node = hierarchy->renumbered[edge.child];

		if (edge.parent <= MISSING_NODE)
			add_problem(&problems, (Problem){"missing parent", ids_text(hierarchy->ids, edge.child),
											 psprintf("No node has the %s \"%s\".",
													  shape->path ? "path" : "id",
													  edges_parent_text(edges, i))});
		if (hierarchy->forest->flags[node].on_loop && hierarchy->forest->edge[node] == i)
			add_problem(
				&problems,
				(Problem){
					"loop", ids_text(hierarchy->ids, edge.child),
					psprintf("It is its own ancestor, and its parent \"%s\" is on a loop too.",
							 edges_parent_text(edges, i))});
	}
	if (hierarchy->history != NULL)
		history_list_gaps(hierarchy->history, &problems);
	return problems;
}

static char *
describe_break(const Hierarchy *hierarchy, int32 node)
{
	const Forest *forest = hierarchy->forest;
	const char *id = ids_text(hierarchy->ids, forest->read_as[node]);

	if (forest->flags[node].on_loop)
		return psprintf("node \"%s\" is its own ancestor", id);
	return psprintf("the parent \"%s\" of node \"%s\" does not exist",
					edges_parent_text(hierarchy->edges, forest->edge[node]), id);
}

int32
hierarchy_broken_nodes(const Hierarchy *hierarchy)
{
	const Forest *forest = hierarchy->forest;
	const bool *lacks_edge = hierarchy->edges->lacks_edge;
	int32 count = 0;

	for (int32 node = 0; node < forest->count; node++)
		count += forest->flags[node].status != NODE_OK ||
				 (lacks_edge != NULL && lacks_edge[forest->read_as[node]]);
	return count;
}

/* The usual cause is a mark for "no parent" that we do not know, or a top that has no row. */
static void
warn_of_no_root(const Hierarchy *hierarchy, int32 example)
{
	const char *parent = edges_parent_text(hierarchy->edges, hierarchy->forest->edge[example]);
	Size missing = hierarchy->edges->missing->keys.count;
	const Shape *shape = hierarchy->shape;

	ereport(
		WARNING, errcode(ERRCODE_WARNING),
		errmsg("some nodes do not reach a root: %d with status orphan, 0 with status cycle",
			   hierarchy->forest->count),
		missing == 1 ? errdetail("No node is a root: they all lack the parent \"%s\".", parent)
					 : errdetail("No node is a root: they lack %zu parents, such as \"%s\".",
								 missing, parent),
		errhint(
			"To make a root of each node whose parent has no row, pass missing_parents => 'root'.%s",
			shape->path == NULL || shape->id_is_path
				? " To make nodes of those parents, pass 'add'."
				: ""));
}

static void
warn_of_breaks(const Hierarchy *hierarchy)
{
	const Forest *forest = hierarchy->forest;
	int32 counts[] = {[NODE_OK] = 0, [NODE_ORPHAN] = 0, [NODE_CYCLE] = 0};
	int32 incomplete = 0;
	int32 example = NO_NODE;
	const char *above = "";

	/* The first orphan is the top of its branch. */
	for (int32 node = 0; node < forest->count; node++)
	{
		if (!is_wanted(hierarchy, node))
			continue;
		counts[forest->flags[node].status]++;
		incomplete += forest_is_incomplete(forest, node);
		if (example == NO_NODE &&
			(forest->flags[node].status == NODE_ORPHAN || forest->flags[node].on_loop))
			example = node;
	}
	if (example == NO_NODE)
		return;
	if (counts[NODE_OK] == 0 && counts[NODE_CYCLE] == 0 && !hierarchy->shape->is_narrowed &&
		hierarchy->wanted == NULL)
	{
		warn_of_no_root(hierarchy, example);
		return;
	}
	if (incomplete > 0 && hierarchy->attachments != NIL)
		above = psprintf(
			" Totals above a loop lack what lies on or below it: %d with status incomplete.",
			incomplete);
	ereport(WARNING, errcode(ERRCODE_WARNING),
			errmsg("some nodes do not reach a root: %d with status orphan, %d with status cycle",
				   counts[NODE_ORPHAN], counts[NODE_CYCLE]),
			errdetail("For example, %s.%s", describe_break(hierarchy, example), above),
			errhint("hierroll.problems lists the causes."));
}

void
hierarchy_warn_if_broken(const Hierarchy *hierarchy)
{
	ListCell *cell;

	foreach (cell, hierarchy->edges->warnings)
	{
		const Warning *warning = lfirst(cell);

		ereport(WARNING, errcode(ERRCODE_WARNING), errmsg_internal("%s", warning->message),
				errdetail_internal("%s", warning->detail), errhint("%s", warning->hint));
	}
	warn_of_breaks(hierarchy);
}
