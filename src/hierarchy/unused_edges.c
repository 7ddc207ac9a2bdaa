/* Reports the rows that give no edge, unless they are ordinary for a table of their kind. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "argument/keytype.h"
#include "hierarchy/unused_edges.h"

#define UNUSED_HINT                                                                                \
	"hierroll.problems lists such rows. Correct them, or leave them out with a filter."

static void
mark_lacking(EdgeSet *set, int32 node)
{
	if (set->lacks_edge == NULL)
		set->lacks_edge = new_zeroed_array(bool, ids_count(set->ids));
	set->lacks_edge[node] = true;
}

/* Among the nodes' own rows, a node that is its own parent and has no other is just a root. */
static bool *
nodes_with_parents(const EdgeSet *set)
{
	bool *has_parent = new_zeroed_array(bool, ids_count(set->ids));

	for (int32 edge = 0; edge < set->count; edge++)
		has_parent[set->edges[edge].child] |= set->edges[edge].parent != NO_NODE;
	return has_parent;
}

void
report_self_edges(EdgeSet *set, const int32 *child_of_row, const int32 *parent_of_row)
{
	bool *has_parent = set->ids->shape->edges ? NULL : nodes_with_parents(set);
	int32 count = 0;

	for (int32 row = 0; row < set->rows; row++)
	{
		int32 node = child_of_row[row];
		const char *id;

		CHECK_FOR_INTERRUPTS();
		if (node == NO_KEY || node != parent_of_row[row] ||
			(has_parent != NULL && !has_parent[node]))
			continue;
		mark_lacking(set, node);
		if (count++ > 0 && set->problems == NULL)
			continue;
		id = ids_text(set->ids, node);
		warn_of_problem(
			set->problems, &set->warnings,
			(Problem){"self edge", id, psprintf("An edge leads from \"%s\" to itself.", id)},
			"weighted totals leave out the edges from a node to itself", UNUSED_HINT);
	}
	if (has_parent != NULL)
		pfree(has_parent);
}

/*
 * The ids of the rows that node_filter leaves out, as edge_child is compared with them. Returns
 * NULL unless they are plain columns, since the filter may be what keeps an expression from
 * failing.
 */
static KeyMap *
filtered_out_ids(const Shape *shape)
{
	KeyTable table = {0};
	KeyColumn *ids;
	ListCell *cell;

	foreach (cell, shape->id)
		if (!IsA(expression_tree(lfirst(cell)), Var))
			return NULL;
	ids = key_table_add(&table, shape->id_as_child, layout_for_keys(shape->id_as_child, false));
	key_table_read(&table, shape->nodes,
				   &(SqlExpr){.sql = psprintf("%s IS NOT TRUE", shape->node_filter->sql)});
	return keymap_of(&ids->keys, new_array(int32, ids->keys.count));
}

/* For each key of the children, a number other than NO_KEY if the filter left its node out. */
static int32 *
find_filtered_out(const Shape *shape, const KeyList *children)
{
	int32 *found = new_zeroed_array(int32, children->count);
	KeyMap *ids = filtered_out_ids(shape);

	if (ids != NULL)
	{
		keymap_lookup(ids, children, found);
		keymap_free(ids);
	}
	return found;
}

static void
report_missing_child(EdgeSet *set, const char *child, int32 parent)
{
	const char *id = parent >= 0 ? ids_text(set->ids, parent) : NULL;
	const char *edge = id ? psprintf("An edge under \"%s\"", id) : "An edge";

	warn_of_problem(
		set->problems, &set->warnings,
		(Problem){"missing child", id,
				  child ? psprintf("%s has the child \"%s\", and no node has that id.", edge, child)
						: psprintf("%s has a NULL child.", edge)},
		"weighted totals leave out the edges whose child is not a node", UNUSED_HINT);
}

void
report_missing_children(EdgeSet *set, const KeyColumn *children, const int32 *child_of_row,
						const int32 *parent_of_row)
{
	const Shape *shape = set->ids->shape;
	int32 *filtered_out = NULL;
	int32 count = 0;

	for (int32 row = 0, nulls = 0; row < set->rows; row++)
	{
		bool is_null = nulls < children->null_count && children->null_rows[nulls] == row;
		int32 parent = parent_of_row[row];

		CHECK_FOR_INTERRUPTS();
		nulls += is_null;
		if (child_of_row[row] != NO_KEY)
			continue;

		/* An edge with no node at either end is in no total, and may be another hierarchy's. */
		if (parent < 0 && (is_null || set->problems == NULL || shape->node_filter != NULL))
			continue;
		if (shape->node_filter != NULL && !is_null)
		{
			if (filtered_out == NULL)
				filtered_out = find_filtered_out(shape, &children->keys);
			if (filtered_out[row - nulls] != NO_KEY)
				continue;
		}
		if (parent >= 0)
			mark_lacking(set, parent);
		if (count++ == 0 || set->problems != NULL)
			report_missing_child(
				set,
				is_null ? NULL
						: text_to_cstring(key_to_text(children->keys.layout,
													  key_at(&children->keys, row - nulls))),
				parent);
	}
}
