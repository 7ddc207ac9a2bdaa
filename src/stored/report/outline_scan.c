/* Has one query number all the nodes to show and find their parents, and links them into a tree. */
#include "postgres.h"

#include "pg/guc.h"
#include "pg/memory.h"
#include "pg/quote.h"
#include "stored/ddl/node_indexes.h"
#include "stored/report/outline_routes.h"
#include "stored/report/outline_rows.h"
#include "stored/report/outline_scan.h"

/* The query's further columns. Nodes are numbered from 1, in the order that siblings take. */
enum
{
	ROW_COUNT = OUTLINE_COLUMNS,
	ROW_NUMBER,
	ROW_PARENT_NUMBER, /* with several parents, a node has a row for each */
	ROW_IS_ROOT		   /* such a one may have parents too */
};

typedef struct NumberedNodes
{
	Outline *outline;
	OutlineGraph graph; /* without edges, unless there are several parents */
	Size edge_capacity;
	int64 received;
} NumberedNodes;

static void
add_edge(NumberedNodes *numbered, OutlineEdge edge)
{
	OutlineGraph *graph = &numbered->graph;

	reserve_array(graph->edges, numbered->edge_capacity, graph->edge_count + 1);
	graph->edges[graph->edge_count++] = edge;
}

static void
receive_node(TupleTableSlot *row, void *argument)
{
	NumberedNodes *numbered = argument;
	OutlineGraph *graph = &numbered->graph;
	bool is_top = row->tts_isnull[ROW_PARENT_NUMBER];
	OutlineEdge edge = {is_top ? 0 : DatumGetInt32(row->tts_values[ROW_PARENT_NUMBER]),
						DatumGetInt32(row->tts_values[ROW_NUMBER]),
						is_top ? NULL : outline_row_weight(numbered->outline, row)};
	OutlineNode *node;
	bool is_new;

	if (numbered->received == 0)
	{
		graph->count = DatumGetInt32(row->tts_values[ROW_COUNT]);
		graph->nodes = new_zeroed_array(OutlineNode, (Size) graph->count + 1);
	}
	job_check_memory_often(++numbered->received);

	node = &graph->nodes[edge.child];
	is_new = node->label == NULL;
	if (is_new)
		outline_node_fill(node, row, is_top);
	if (!numbered->outline->selection->stored->spec.several_parents)
	{
		node->parent = &graph->nodes[edge.parent];
		outline_node_set_weight(node, edge.weight);
		return;
	}
	add_edge(numbered, edge);
	if (is_new && !is_top && DatumGetBool(row->tts_values[ROW_IS_ROOT]))
		add_edge(numbered, (OutlineEdge){0, edge.child});
}

/* The nodes to show, numbered, each with a `level` that is right wherever it is not NULL. */
static char *
shown_nodes_query(const Selection *selection, Oid nodes, int32 max_depth, QueryInputs *inputs)
{
	const char *level = "n.depth";
	const char *is_root = "false";
	const char *below_root = "true";

	/* A deep node may have another parent in a broken branch, near that one's top. */
	if (selection->node_text == NULL && selection->stored->spec.several_parents)
		max_depth = NO_OUTLINE_LIMIT;
	if (selection->node_text != NULL)
	{
		const char *root =
			psprintf("$%d", query_add_param(inputs, selection->id_type, selection->node_id, false));
		const char *position = psprintf("pg_catalog.array_position(n.ancestors, %s)", root);

		level = psprintf("COALESCE(n.distances[%1$s], %1$s, 0)", position);
		is_root = quote_equality("n.node_id", root, selection->id_type);
		below_root = psprintf("n.ancestors OPERATOR(pg_catalog.@>) ARRAY[%s]", root);
	}
	return psprintf(
		"SELECT (pg_catalog.row_number() OVER (ORDER BY %9$s))::integer AS number, "
		"%1$s AS level, n.node_id, n.parent_id, n.label, " BROKEN_STATUS_SQL
		" AS status, n.ancestors IS NOT NULL AS off_loop, "
		"%2$s s.node_value, s.child_value, s.total_value "
		"FROM %3$s n LEFT JOIN %10$s s ON %4$s WHERE %5$s OR %6$s AND COALESCE(%1$s, 0) OPERATOR(pg_catalog.<=) %7$d%8$s",
		level,
		psprintf("%s%s",
				 selection->stored->spec.several_parents ? "n.ancestors, n.distances, " : "",
				 outline_weights_item(selection, nodes)),
		quote_relation(nodes), outline_values_condition(selection, inputs), is_root, below_root,
		max_depth, selection->groups ? " AND s.node_id IS NOT NULL" : "",
		outline_sibling_order(selection, nodes, "s.total_value"), quote_relation(selection->table));
}

static char *
outline_query(const Selection *selection, int32 max_depth, QueryInputs *inputs)
{
	Oid nodes = node_table_find(selection->stored);
	bool several_parents = selection->stored->spec.several_parents;
	const char *shown = shown_nodes_query(selection, nodes, max_depth, inputs);
	const char *parents = psprintf("LEFT JOIN shown p ON %s AND p.off_loop AND n.off_loop",
								   quote_equality("p.node_id", "n.parent_id", selection->id_type));

	if (several_parents)
		parents = psprintf(
			"LEFT JOIN (SELECT n.number, p.number, a.place FROM shown n, pg_catalog.unnest(%s) "
			"WITH ORDINALITY a (id, place), shown p WHERE %s) p (child, number, place) "
			"ON p.child OPERATOR(pg_catalog.=) n.number",
			all_parents_sql("n."), quote_equality("p.node_id", "a.id", selection->id_type));
	return psprintf(
		"WITH shown AS MATERIALIZED (%s) "
		"SELECT n.label::pg_catalog.text, n.status::pg_catalog.text, %s, "
		"n.node_value::numeric, n.child_value::numeric, n.total_value::numeric, "
		"(SELECT pg_catalog.count(*)::integer FROM shown), n.number, p.number, "
		"COALESCE(n.level OPERATOR(pg_catalog.=) 0, false) FROM shown n %s",
		shown, outline_weight_sql(selection, several_parents ? "p.place" : NULL, inputs), parents);
}

static void
link_tree(Outline *outline, const OutlineGraph *graph)
{
	for (int32 i = graph->count; i > 0; i--)
	{
		OutlineNode *node = &graph->nodes[i];

		node->next_sibling = node->parent->first_child;
		node->parent->first_child = node;
	}
	outline->top = graph->nodes;
	outline->count = graph->count;
}

void
outline_scan(Outline *outline, int32 max_depth)
{
	NumberedNodes numbered = {outline, {.nodes = palloc0(sizeof(OutlineNode))}};
	QueryInputs inputs = {0};
	GucScope settings = guc_scope_begin();

	/* A group or branch that is newer than the statistics would be taken for a single row. */
	guc_set("enable_nestloop", "off");
	guc_set("jit", "off");
	query_read(outline_query(outline->selection, max_depth, &inputs), &inputs,
			   "reading the summary", receive_node, &numbered);
	guc_scope_end(settings);

	if (numbered.graph.edge_count > 0)
		outline_unfold(outline, &numbered.graph, max_depth);
	else
		link_tree(outline, &numbered.graph);
}
