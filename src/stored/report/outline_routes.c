/* Copies each node once for each route to it, a level at a time. */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/compat.h"
#include "pg/memory.h"
#include "stored/report/outline_routes.h"
#include "stored/report/outline_rows.h"

typedef struct Unfolding
{
	const OutlineGraph *graph;
	Size *first_edge; /* by parent, and one more */
	int32 max_depth;
	bool *is_opened; /* by number, if each node's children are to be shown just once */
	List *rows;		 /* of OutlineNode, in the order of their levels */
	List *numbers;	 /* of each of those */
} Unfolding;

static int
compare_edges(const void *a, const void *b, void *argument)
{
	const OutlineEdge *one = a;
	const OutlineEdge *other = b;

	return one->parent != other->parent ? one->parent - other->parent : one->child - other->child;
}

static void
add_children(Unfolding *unfolding, OutlineNode *parent, int32 number)
{
	const OutlineGraph *graph = unfolding->graph;
	OutlineNode **link = &parent->first_child;

	for (Size i = unfolding->first_edge[number]; i < unfolding->first_edge[number + 1]; i++)
	{
		OutlineNode *row = palloc(sizeof(OutlineNode));

		CHECK_FOR_INTERRUPTS();
		job_check_memory_often(list_length(unfolding->rows));
		*row = graph->nodes[graph->edges[i].child];
		row->parent = parent;
		row->level = parent->level + 1;
		outline_node_set_weight(row, graph->edges[i].weight);
		*link = row;
		link = &row->next_sibling;
		unfolding->rows = lappend(unfolding->rows, row);
		unfolding->numbers = lappend_int(unfolding->numbers, graph->edges[i].child);
	}
}

/* Returns false if there are too many rows, which there never are if each node is opened once. */
static bool
unfold(Unfolding *unfolding)
{
	OutlineNode *top = palloc0(sizeof(OutlineNode));

	top->level = -1;
	unfolding->rows = list_make1(top);
	unfolding->numbers = list_make1_int(0);
	for (int i = 0; i < list_length(unfolding->rows); i++)
	{
		OutlineNode *row = list_nth(unfolding->rows, i);
		int32 number = list_nth_int(unfolding->numbers, i);

		if (row->level == unfolding->max_depth ||
			unfolding->first_edge[number] == unfolding->first_edge[number + 1])
			continue;
		if (unfolding->is_opened != NULL)
		{
			row->is_opened_elsewhere = unfolding->is_opened[number];
			unfolding->is_opened[number] = true;
		}
		if (!row->is_opened_elsewhere)
			add_children(unfolding, row, number);
		if ((Size) list_length(unfolding->rows) - 1 >
			unfolding->graph->edge_count + MAX_REPEATED_ROWS)
			return false;
	}
	return true;
}

void
outline_unfold(Outline *outline, OutlineGraph *graph, int32 max_depth)
{
	Unfolding unfolding = {graph, new_zeroed_array(Size, (Size) graph->count + 2), max_depth};

	qsort_interruptible(graph->edges, graph->edge_count, sizeof(OutlineEdge), compare_edges, NULL);
	for (Size i = 0; i < graph->edge_count; i++)
		unfolding.first_edge[graph->edges[i].parent + 1]++;
	for (int32 number = 0; number <= graph->count; number++)
		unfolding.first_edge[number + 1] += unfolding.first_edge[number];

	if (!unfold(&unfolding))
	{
		ereport(
			NOTICE, errmsg("there are too many routes to show them all"),
			errdetail(
				"The children of a shared node are shown once, and its other rows end in \"...\"."),
			errhint("Pass \"root\" or \"max_depth\" to see a part in full."));
		list_free_deep(unfolding.rows);
		unfolding.is_opened = new_zeroed_array(bool, (Size) graph->count + 1);
		unfold(&unfolding);
	}
	outline->top = linitial(unfolding.rows);
	outline->count = list_length(unfolding.rows) - 1;
}
