/*
 * Sifts the referenced_only executables down to the rows that taken rows point at.
 *
 * A row that is taken in this way points at more, such as its manager. Those links are fetched
 * once and followed in memory, so a long chain costs no more than a wide tree.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/memory.h"
#include "pipeline/lookup.h"

typedef struct RowLink
{
	Size to;
	Size next; /* the same row's next link; 0 is none */
} RowLink;

/* The candidate rows of all those executables, numbered in one series. */
typedef struct RowGraph
{
	Size *offsets; /* by position */
	bool *taken;
	Size *first_link;
	RowLink *links;
	Size link_count;
	Size link_capacity;
	Size *stack; /* taken, but not yet followed */
	Size stack_size;
	const Executable *child; /* those of the query in hand */
	const Executable *parent;
} RowGraph;

static void
take(RowGraph *graph, Size row)
{
	if (!graph->taken[row])
		graph->stack[graph->stack_size++] = row;
	graph->taken[row] = true;
}

static void
note_link(TupleTableSlot *row, void *argument)
{
	RowGraph *graph = argument;
	Size from = graph->offsets[graph->child->position] + DatumGetInt64(row->tts_values[0]);
	Size to = graph->offsets[graph->parent->position] + DatumGetInt64(row->tts_values[1]);

	if (!graph->child->referenced_only)
	{
		take(graph, to);
		return;
	}
	graph->link_count++;
	reserve_array(graph->links, graph->link_capacity, graph->link_count + 1);
	graph->links[graph->link_count] = (RowLink){to, graph->first_link[from]};
	graph->first_link[from] = graph->link_count;
}

/* Returns false if the child's rows are needed, but could not be read. */
static bool
fetch_links(RowGraph *graph, Executable *child, Executable *parent)
{
	ListCell *cell;

	graph->child = child;
	graph->parent = parent;
	foreach (cell, is_delete(child) == is_delete(parent) ? child->references : NIL)
	{
		const Reference *reference = lfirst(cell);
		const RowQuery *from;
		const RowQuery *to;

		if (!reference->is_mapped || !supplies_parents(parent, reference))
			continue;
		if (child->rows == NULL)
			return false;
		from = row_query(child, child->rows->name);
		to = row_query(parent, parent->rows->name);
		read_joined(parent,
					psprintf("SELECT %s.number, %s.number FROM %s JOIN %s ON %s", from->alias,
							 to->alias, from->from.data, to->from.data,
							 names_parent(from, reference, to)),
					note_link, graph);
	}
	return true;
}

void
keep_referenced_rows(Pipeline *pipeline)
{
	RowGraph graph = {.offsets = palloc0(list_length(pipeline->executables) * sizeof(Size))};
	List *sifted = NIL;
	bool complete = true;
	Size count = 0;
	ListCell *cell;
	ListCell *child;

	foreach (cell, pipeline->executables)
	{
		Executable *executable = lfirst(cell);

		if (!executable->referenced_only || executable->rows == NULL)
			continue;
		sifted = lappend(sifted, executable);
		graph.offsets[executable->position] = count;
		count += executable->rows->numbered;
	}
	graph.taken = new_zeroed_array(bool, count);
	graph.first_link = new_zeroed_array(Size, count);
	graph.stack = new_array(Size, count);
	foreach (cell, sifted)
		foreach (child, pipeline->executables)
			complete &= fetch_links(&graph, lfirst(child), lfirst(cell));

	while (graph.stack_size > 0)
	{
		CHECK_FOR_INTERRUPTS();
		for (Size link = graph.first_link[graph.stack[--graph.stack_size]]; link != 0;
			 link = graph.links[link].next)
			take(&graph, graph.links[link].to);
	}
	foreach (cell, sifted)
	{
		Executable *executable = lfirst(cell);

		if (complete)
			keep_rows(executable, graph.taken + graph.offsets[executable->position]);
		else
			executable->rows = NULL;
	}
}
