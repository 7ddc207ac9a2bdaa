/* Chooses how to read the stored nodes that a picture shows, and lists them in preorder. */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/builtins.h"

#include "pg/call_argument.h"
#include "pg/memory.h"
#include "stored/report/outline_rows.h"
#include "stored/report/outline_scan.h"
#include "stored/report/outline_walk.h"

static bool
is_subtracted(const OutlineNode *node)
{
	return node->weight != NULL && outline_number(NumericGetDatum(node->weight)) < 0;
}

/* As in a statement, what is added comes before what is subtracted. `level` holds the old order. */
static int
compare_weighted(const ListCell *a, const ListCell *b)
{
	const OutlineNode *one = lfirst(a);
	const OutlineNode *other = lfirst(b);
	int sign = is_subtracted(one) ? -1 : 1;

	CHECK_FOR_INTERRUPTS();
	if (is_subtracted(other) != (sign < 0))
		return -sign;
	if (one->passed != other->passed)
		return one->passed < other->passed ? sign : -sign;
	return one->level - other->level;
}

static void
sort_children_by_weight(OutlineNode *parent)
{
	OutlineNode **link = &parent->first_child;
	List *children = NIL;
	ListCell *cell;

	for (OutlineNode *child = *link; child != NULL; child = child->next_sibling)
	{
		child->level = list_length(children);
		children = lappend(children, child);
	}
	list_sort(children, compare_weighted);
	foreach (cell, children)
	{
		*link = lfirst(cell);
		link = &(*link)->next_sibling;
	}
	*link = NULL;
	list_free(children);
}

static void
place_below_parent(OutlineNode *node)
{
	node->level = node->parent->level + 1;
	node->factor = node->parent->factor;
	node->amount = node->passed * node->factor;
	if (!isfinite(node->amount))
		node->amount = 0;
	if (node->weight != NULL)
		node->factor *= outline_number(NumericGetDatum(node->weight));
}

static void
list_in_preorder(Outline *outline, int32 max_depth)
{
	const Selection *selection = outline->selection;
	bool goes_by_weight =
		selection->measure->spec.weight != NULL && selection->stored->spec.order_by == NULL;
	OutlineNode *node = outline->top->first_child;

	outline->preorder = new_array(OutlineNode *, outline->count);
	outline->count = 0;
	outline->top->level = -1;
	outline->top->factor = 1;
	while (node != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		outline->preorder[outline->count++] = node;
		place_below_parent(node);
		if (node->level == max_depth)
			node->first_child = NULL;
		if (goes_by_weight)
			sort_children_by_weight(node);
		if (node->first_child != NULL)
			node = node->first_child;
		else
		{
			while (node != outline->top && node->next_sibling == NULL)
				node = node->parent;
			node = node->next_sibling;
		}
	}
}

static int32
read_max_depth(FunctionCallInfo fcinfo)
{
	NullableDatum depth = optional_argument(fcinfo, "max_depth");

	if (!depth.isnull && DatumGetInt32(depth.value) < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"max_depth\" must not be negative"),
				errhint("Pass 0 for the roots alone, or leave it out for all levels."));
	return depth.isnull ? NO_OUTLINE_LIMIT : DatumGetInt32(depth.value);
}

Outline *
outline_read(FunctionCallInfo fcinfo, OutlineLimits limits)
{
	const Selection *selection = selection_read(fcinfo, "root");
	int32 max_depth = read_max_depth(fcinfo);
	Outline *outline = palloc0(sizeof(Outline));

	if (selection->groups != NIL && selection->group_values == NULL)
		selection_wrong_groups(selection);

	outline->selection = selection;
	limits.max_depth = Min(limits.max_depth, max_depth);
	if ((selection->node_text == NULL && limits.max_depth == NO_OUTLINE_LIMIT) ||
		!outline_can_walk(selection) || !outline_walk(outline, limits))
		outline_scan(outline, limits.max_depth);

	if (outline->count == 0 && selection->node_text != NULL)
		selection_no_such_node(selection);
	if (!selection->measure->refreshed || outline->lacks_weights)
		ereport(NOTICE,
				errmsg("measure \"%s\" has not been refreshed since it was defined",
					   selection->measure->type),
				errhint("Call hierroll.refresh."));
	list_in_preorder(outline, limits.max_depth);
	return outline;
}

char *
outline_weight_text(const OutlineNode *node)
{
	if (node->weight == NULL)
		return NULL;
	return DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(node->weight)));
}
