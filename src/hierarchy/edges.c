/* Turns parent columns, edge rows or paths into edges, and reports the rows that conflict. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "argument/keytype.h"
#include "hierarchy/closure.h"
#include "hierarchy/edges.h"
#include "hierarchy/history.h"
#include "hierarchy/history_hint.h"
#include "hierarchy/path_parents.h"
#include "hierarchy/references.h"
#include "hierarchy/root_mark.h"
#include "hierarchy/unsplit_paths.h"
#include "hierarchy/unused_edges.h"
#include "pg/compat.h"

char *
edges_parent_text(const EdgeSet *set, int32 edge)
{
	return edges_reference_text(set, set->edges[edge].parent);
}

const char *
edges_quoted_parent(const EdgeSet *set, int32 parent)
{
	return parent == NO_NODE ? "none" : psprintf("\"%s\"", edges_reference_text(set, parent));
}

char *
edges_reference_text(const EdgeSet *set, int32 parent)
{
	const KeyList *missing = &set->missing->keys;

	if (parent >= 0)
		return ids_text(set->ids, parent);
	return text_to_cstring(key_to_text(missing->layout, key_at(missing, MISSING_NODE - parent)));
}

/*
 * Turns the node of each key in the column into each row's parent, in place. That is as an Edge has
 * it, except that a row to the node itself still says so.
 */
static void
settle_parents(EdgeSet *set, const int32 *child_of_row, const KeyColumn *column, int32 *parents)
{
	const KeyLayout *layout = column->keys.layout;
	const Shape *shape = set->ids->shape;
	RootMarks *marks = root_marks_create(shape, layout, set->ids->by_key->keys.layout);
	KeyList probe;

	key_list_init(&probe, layout);
	set->missing = keymap_create(layout);
	key_column_spread(column, parents, MISSING_NODE);

	for (int32 row = 0, key = 0; row < set->rows; row++)
	{
		int32 child = child_of_row[row];
		int32 found = parents[row];

		CHECK_FOR_INTERRUPTS();
		parents[row] = NO_NODE;
		if (found == MISSING_NODE)
			continue;
		key++;
		if (found != NO_KEY)
		{
			parents[row] = found;
			set->has_self_rows |= found == child;
		}
		else if (child != NO_KEY && shape->missing_parents != MISSING_PARENTS_ROOT &&
				 !is_root_mark(marks, key_at(&column->keys, key - 1),
							   key_at(&set->ids->by_key->keys, child)))
		{
			key_list_clear(&probe);
			key_list_add(&probe, key_at(&column->keys, key - 1));
			keymap_intern(set->missing, &probe, &found);
			parents[row] = MISSING_NODE - found;
		}
	}
	root_marks_free(marks);
}

/* several_parents would count a history's facts under old parents too, so it is the last advice. */
static const char *
second_parent_hint(const EdgeSet *set, const EdgeSource *source)
{
	const Shape *shape = set->ids->shape;

	/* These two tests are too slow to make for each problem of a list. */
	const char *today = set->problems ? NULL : history_filter(shape);

	if (today != NULL)
		return psprintf(
			"The table seems to keep a history. Pick the rows of one day, as in %s. To use them all, each at its time, pass valid_during.",
			today);
	if (set->problems == NULL && shape->edges != NULL && !source->is_weighted &&
		edges_are_transitive(set))
		return psprintf(
			"If this is a closure table, with a row for each ancestor, keep only those of direct parents with %s. If every row names a direct parent, pass several_parents => true.",
			closure_filter(shape));
	return psprintf(
		"If the rows are a history or several hierarchies, pick one with %s. If a node has several parents at once, pass several_parents => true.",
		shape->edges ? "edge_filter" : "node_filter");
}

static void
check_one_parent_each(const EdgeSet *set, const EdgeSource *source)
{
	int32 *first_edge = new_zeroed_array(int32, ids_count(set->ids)); /* plus one */

	for (int32 edge = 0; edge < set->count; edge++)
	{
		int32 child = set->edges[edge].child;
		const char *id;

		CHECK_FOR_INTERRUPTS();
		if (first_edge[child] == 0)
		{
			first_edge[child] = edge + 1;
			continue;
		}
		id = ids_text(set->ids, child);
		report_problem(
			set->problems,
			(Problem){"second parent", id,
					  psprintf("One row gives its parent as %s and another as %s.",
							   edges_quoted_parent(set, set->edges[first_edge[child] - 1].parent),
							   edges_quoted_parent(set, set->edges[edge].parent))},
			ERRCODE_CARDINALITY_VIOLATION, psprintf("node \"%s\" has two different parents", id),
			second_parent_hint(set, source));
	}
	pfree(first_edge);
}

static void
drop_repeated_edges(EdgeSet *set, const int32 *child_of_row, const int32 *parents)
{
	KeyColumn *pairs = key_column_create(&word_layout);
	KeyMap *distinct;

	for (int32 row = 0; row < set->rows; row++)
	{
		Edge edge = {child_of_row[row], parents[row] == child_of_row[row] ? NO_NODE : parents[row]};
		uint64 word;

		/* In an edge table, having no parent is said by having no edge. */
		memcpy(&word, &edge, sizeof(word));
		if (edge.child == NO_KEY || (edge.parent == NO_NODE && set->ids->shape->edges != NULL))
			key_column_add_null(pairs);
		else
			key_list_add_word(&pairs->keys, word);
	}

	set->edge_of_row = new_array(int32, set->rows);
	distinct = keymap_of(&pairs->keys, set->edge_of_row);
	key_column_spread(pairs, set->edge_of_row, NO_EDGE);
	key_column_free(pairs);
	keymap_drop_table(distinct);
	set->count = distinct->keys.count;
	set->edges = (Edge *) distinct->keys.entries;
}

/* Rows that go to the node itself, as well as to all its ancestors, leave no doubt. */
static void
report_closure(EdgeSet *set)
{
	const Shape *shape = set->ids->shape;
	const char *message =
		psprintf("\"%s\" is a closure table", (shape->edges ? shape->edges : shape->nodes)->name);
	const char *hint = psprintf(
		"Keep only the rows of direct parents: by a column for the distance, if it has one, or with %s.",
		closure_filter(shape));
	Problem problem = {
		"closure table", NULL,
		"It has a row for each ancestor of a node, and each would be taken for a parent."};

	if (shape->spec.several_parents)
		warn_of_problem(set->problems, &set->warnings, problem, message, hint);
	else
		report_problem(set->problems, problem, ERRCODE_CARDINALITY_VIOLATION, message, hint);
}

/* Only here can a node have several rows, or a row no node. */
static void
collect_distinct_edges(EdgeSet *set, const EdgeSource *source, const int32 *child_of_row,
					   const int32 *parents)
{
	const Shape *shape = set->ids->shape;
	bool is_reflexive;

	drop_repeated_edges(set, child_of_row, parents);
	is_reflexive = set->has_self_rows && edges_are_reflexive(set, child_of_row, parents);
	if (is_reflexive && edges_are_transitive(set))
		report_closure(set);
	else if (!shape->spec.several_parents && source->history == NULL)
		check_one_parent_each(set, source);

	if (set->has_self_rows && (source->is_weighted || (set->problems != NULL && !is_reflexive)))
		report_self_edges(set, child_of_row, parents);
}

static void
collect_edges(EdgeSet *set, const EdgeSource *source, const int32 *child_of_row,
			  const int32 *parents)
{
	if (set->ids->shape->edges != NULL || ids_count(set->ids) != set->rows)
	{
		collect_distinct_edges(set, source, child_of_row, parents);
		return;
	}
	set->count = set->rows;
	set->edges = new_array(Edge, set->count);
	for (int32 row = 0; row < set->rows; row++)
		set->edges[row] = (Edge){row, parents[row] == row ? NO_NODE : parents[row]};
}

/* Returns each row's parent, as settle_parents leaves it. */
static int32 *
find_parents(EdgeSet *set, const EdgeSource *source, const int32 *child_of_row)
{
	int32 *parents = new_array(int32, set->rows);
	KeyColumn *column = source->parents;

	if (source->is_unsplit)
		check_unsplit_paths(set, &set->ids->by_key->keys, NULL);
	if (set->ids->shape->path != NULL && !set->ids->shape->id_is_path)
		column = path_parents(set, child_of_row, column, parents);
	else
		look_up_parents(source, parents);
	settle_parents(set, child_of_row, column, parents);
	key_column_free(column);
	return parents;
}

EdgeSet *
edges_create(const EdgeSource *source)
{
	EdgeSet *set = palloc0(sizeof(EdgeSet));
	int32 *children = NULL;
	const int32 *child_of_row;
	int32 *parents;

	set->ids = source->ids;
	set->problems = source->problems;
	set->rows = key_column_rows(source->parents);
	if (source->children != NULL)
	{
		children = new_array(int32, set->rows);
		look_up_children(source, children);
		key_column_spread(source->children, children, NO_KEY);
	}
	child_of_row = children ? children : source->node_of_row;
	parents = find_parents(set, source, child_of_row);
	if (source->history != NULL)
		history_take_rows(source->history, set, child_of_row, parents);
	collect_edges(set, source, source->history ? source->history->current : child_of_row, parents);
	if (children != NULL)
	{
		if (source->is_weighted || source->problems != NULL)
			report_missing_children(set, source->children, children, parents);
		key_column_free(source->children);
		pfree(children);
	}
	pfree(parents);
	return set;
}
