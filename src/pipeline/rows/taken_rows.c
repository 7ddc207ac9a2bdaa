/*
 * Picks the rows to take from the candidates.
 *
 * A row that is brought along points at more, such as its manager. Those links are fetched once and
 * followed in memory, so a long chain costs no more than a wide tree.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/memory.h"
#include "pg/strings.h"
#include "pipeline/rows/source_links.h"
#include "pipeline/rows/standing.h"
#include "pipeline/rows/step.h"
#include "pipeline/rows/taken_rows.h"

typedef struct RowLink
{
	Size to;
	Size next; /* the same row's next link; 0 is none */
} RowLink;

/* The candidates of the executables that leave some of theirs, numbered in one series. */
typedef struct RowGraph
{
	uint8 **standings; /* by position */
	bool *is_sifted;   /* likewise: its rows are in the graph */
	Size *offsets;	   /* likewise */
	bool *taken;
	Size *first_link;
	RowLink *links;
	Size link_count;
	Size link_capacity;
	Size *stack; /* taken, but not yet followed */
	Size stack_size;
	const ExecutableRows *child; /* those of the query in hand */
	const ExecutableRows *parent;
	const Reference *reference;
} RowGraph;

static void
take(RowGraph *graph, Size row)
{
	if (!graph->taken[row])
		graph->stack[graph->stack_size++] = row;
	graph->taken[row] = true;
}

/* Criteria that cascade say where a subset starts, and so give way to a row that it must have. */
static bool
is_brought_along(const Executable *parent, Standing standing, const Reference *reference)
{
	if (standing == ROW_REFUSED)
		return !reference->may_be_null && starts_cascade(parent) && inserts_rows(parent);
	return parent->referenced_only || standing == ROW_NOBODYS || !reference->may_be_null;
}

static void
note_link(TupleTableSlot *row, void *argument)
{
	RowGraph *graph = argument;
	const Executable *child = graph->child->executable;
	const Executable *parent = graph->parent->executable;
	int64 parent_row = DatumGetInt64(row->tts_values[1]);
	Size from = graph->offsets[child->position] + DatumGetInt64(row->tts_values[0]);
	Size to = graph->offsets[parent->position] + parent_row;

	if (graph->taken[to] ||
		!is_brought_along(parent, graph->standings[parent->position][parent_row], graph->reference))
		return;
	if (!graph->is_sifted[child->position] || graph->taken[from])
	{
		take(graph, to);
		return;
	}
	graph->link_count++;
	reserve_array(graph->links, graph->link_capacity, graph->link_count + 1);
	graph->links[graph->link_count] = (RowLink){to, graph->first_link[from]};
	graph->first_link[from] = graph->link_count;
}

static void
fetch_links(void *argument)
{
	RowGraph *graph = argument;
	const RowQuery *from = row_query(graph->child, graph->child->candidates);
	RowQuery *to = row_query(graph->parent, graph->parent->candidates);
	const char *sql =
		psprintf("SELECT %s.number, %s.number FROM %s JOIN %s ON %s", from->alias, to->alias,
				 nested_from(to, from), to->from.data, names_parent(from, graph->reference, to));

	row_query_read(to, sql, note_link, graph);
}

static void
link_rows(RowGraph *graph, ExecutableRows *child, const ExecutableRows *parent)
{
	ListCell *cell;

	/* A row that is deleted is no reason to copy its parent, nor the other way round. */
	if (is_delete(child->executable) != is_delete(parent->executable))
		return;
	graph->child = child;
	graph->parent = parent;
	foreach (cell, child->executable->references)
	{
		graph->reference = lfirst(cell);
		if (graph->reference->is_mapped && supplies_parents(parent->executable, graph->reference) &&
			child->candidates != NULL && rowstore_count(child->candidates) > 0)
			run_step(child, fetch_links, graph);
	}
}

static bool
takes_all_candidates(const ExecutableRows *rows, const uint8 *standings)
{
	int64 count = rowstore_count(rows->candidates);

	for (int64 i = 0; i < count; i++)
		if (standings[i] != ROW_CHOSEN || rows->executable->referenced_only)
			return false;
	return true;
}

/* Returns the executables that are in the graph, as a list of ExecutableRows. */
static List *
start_graph(RowGraph *graph, PipelineRows *pipeline_rows)
{
	const List *executables = pipeline_rows->plan->executables;
	List *sifted = NIL;
	Size count = 0;
	ListCell *cell;

	graph->is_sifted = palloc0(list_length(executables) * sizeof(bool));
	graph->offsets = palloc0(list_length(executables) * sizeof(Size));
	foreach (cell, executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));
		int position = rows->executable->position;

		rows->taken = rows->candidates;
		if (rows->candidates == NULL || takes_all_candidates(rows, graph->standings[position]))
			continue;
		sifted = lappend(sifted, rows);
		graph->is_sifted[position] = true;
		graph->offsets[position] = count;
		count += rowstore_count(rows->candidates);
	}
	graph->taken = new_zeroed_array(bool, count);
	graph->first_link = new_zeroed_array(Size, count);
	graph->stack = new_array(Size, count);
	foreach (cell, sifted)
	{
		const ExecutableRows *rows = lfirst(cell);
		int position = rows->executable->position;

		for (uint64 i = 0; i < rows->reached && !rows->executable->referenced_only; i++)
			graph->taken[graph->offsets[position] + i] =
				graph->standings[position][i] == ROW_CHOSEN;
	}
	return sifted;
}

static void
list_held_back(ExecutableRows *rows, const uint8 *standings, const bool *taken)
{
	List *names = NIL;
	int64 count = 0;
	ListCell *cell;

	for (uint64 i = 0; i < rows->reached; i++)
		count += standings[i] == ROW_HELD_BACK && !taken[i];
	if (count == 0)
		return;
	foreach (cell, cascading_references(rows->executable))
		names = append_unique_string(names, reference_name(lfirst(cell)));
	list_problem(rows,
				 psprintf("%s held back: of %s, one leads to a chosen row and another does not",
						  count_text(count), join_strings(names, " and ")));
}

/* A table whose referring rows are unknown is left without any. */
static void
drop_unknown(PipelineRows *pipeline_rows, const ExecutableRows *child)
{
	ListCell *cell;

	foreach (cell, child->executable->references)
	{
		const Reference *reference = lfirst(cell);
		ExecutableRows *parent =
			reference->is_mapped ? rows_of(pipeline_rows, reference->parent) : NULL;

		if (parent == NULL || !parent->executable->referenced_only || parent->taken == NULL)
			continue;
		parent->taken = NULL;
		drop_unknown(pipeline_rows, parent);
	}
}

void
pick_taken_rows(PipelineRows *pipeline_rows)
{
	RowGraph graph = {.standings = find_standings(pipeline_rows)};
	List *sifted = start_graph(&graph, pipeline_rows);
	ListCell *cell;
	ListCell *child;

	foreach (cell, sifted)
		if (brings_rows_along(((ExecutableRows *) lfirst(cell))->executable))
			foreach (child, pipeline_rows->plan->executables)
				link_rows(&graph, rows_of(pipeline_rows, lfirst(child)), lfirst(cell));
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
		int position = rows->executable->position;
		const bool *taken = graph.taken + graph.offsets[position];

		rows->taken = rows_with_flag(rows, rows->candidates, taken, true);
		if (pipeline_rows->collects_problems && !rows->executable->referenced_only)
			list_held_back(rows, graph.standings[position], taken);
	}
	foreach (cell, pipeline_rows->plan->executables)
		if (rows_of(pipeline_rows, lfirst(cell))->candidates == NULL)
			drop_unknown(pipeline_rows, rows_of(pipeline_rows, lfirst(cell)));
}
