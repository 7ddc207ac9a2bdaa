/* Chooses how to read the stored nodes that a picture shows, and lists them in preorder. */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/call_argument.h"
#include "pg/memory.h"
#include "stored/report/outline_scan.h"
#include "stored/report/outline_walk.h"

static void
list_in_preorder(Outline *outline, int32 max_depth)
{
	OutlineNode *node = outline->top->first_child;

	outline->preorder = new_array(OutlineNode *, outline->count);
	outline->count = 0;
	outline->top->level = -1;
	while (node != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		outline->preorder[outline->count++] = node;
		node->level = node->parent->level + 1;
		if (node->level == max_depth)
			node->first_child = NULL;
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
	if ((selection->node_text != NULL || limits.max_depth < NO_OUTLINE_LIMIT) &&
		outline_can_walk(selection))
		outline_walk(outline, limits);
	else
		outline_scan(outline, limits.max_depth);

	if (outline->count == 0 && selection->node_text != NULL)
		selection_no_such_node(selection);
	if (!selection->measure->refreshed)
		ereport(NOTICE,
				errmsg("measure \"%s\" has not been refreshed since it was defined",
					   selection->measure->type),
				errhint("Call hierroll.refresh."));
	list_in_preorder(outline, limits.max_depth);
	return outline;
}
