/*
 * Sifts the referenced_only executables down to the rows that taken rows point at.
 *
 * A row that is taken in this way points at more, such as its manager. Those links are fetched
 * once and followed in memory, so a long chain costs no more than a wide tree.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/memory.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/referenced_only.h"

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

	Assert(graph->parent->referenced_only);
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
fetch_links(RowGraph *graph, const ExecutableRows *child, const ExecutableRows *parent)
{
	ListCell *cell;

	/* A row that is deleted is no reason to copy its parent, nor the other way round. */
	if (is_delete(child->executable) != is_delete(parent->executable))
		return true;
	graph->child = child->executable;
	graph->parent = parent->executable;
	foreach (cell, child->executable->references)
	{
		const Reference *reference = lfirst(cell);
		const RowQuery *from;
		RowQuery *to;
		const char *sql;

		if (!reference->is_mapped || !supplies_parents(parent->executable, reference))
			continue;
		if (child->taken == NULL)
			return false;
		from = row_query(child, child->taken);
		to = row_query(parent, parent->taken);
		sql = psprintf("SELECT %s.number, %s.number FROM %s JOIN %s ON %s", from->alias, to->alias,
					   nested_from(to, from), to->from.data, names_parent(from, reference, to));
		row_query_read(to, sql, note_link, graph);
	}
	return true;
}

void
keep_referenced_rows(PipelineRows *pipeline_rows)
{
	const PipelinePlan *plan = pipeline_rows->plan;
	RowGraph graph = {.offsets = palloc0(list_length(plan->executables) * sizeof(Size))};
	List *sifted = NIL;
	bool complete = true;
	Size count = 0;
	ListCell *cell;
	ListCell *child;

	foreach (cell, plan->executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		if (!rows->executable->referenced_only || rows->taken == NULL)
			continue;
		sifted = lappend(sifted, rows);
		graph.offsets[rows->executable->position] = count;
		count += rows->numbered;
	}
	graph.taken = new_zeroed_array(bool, count);
	graph.first_link = new_zeroed_array(Size, count);
	graph.stack = new_array(Size, count);
	foreach (cell, sifted)
		foreach (child, plan->executables)
			complete &= fetch_links(&graph, rows_of(pipeline_rows, lfirst(child)), lfirst(cell));

	while (graph.stack_size > 0)
	{
		CHECK_FOR_INTERRUPTS();
		for (Size link = graph.first_link[graph.stack[--graph.stack_size]]; link != 0;
			 link = graph.links[link].next)
			take(&graph, graph.links[link].to);
	}
	foreach (cell, sifted)
	{
		ExecutableRows *rows = lfirst(cell);

		if (complete)
			keep_rows(rows, graph.taken + graph.offsets[rows->executable->position]);
		else
			rows->taken = NULL;
	}
}
