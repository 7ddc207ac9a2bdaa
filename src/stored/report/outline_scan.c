/* Has one query number all the nodes to show and find their parents, and links them into a tree. */
#include "postgres.h"

#include "pg/guc.h"
#include "pg/memory.h"
#include "pg/quote.h"
#include "stored/report/outline_rows.h"
#include "stored/report/outline_scan.h"

/* The query's further columns. Nodes are numbered from 1, in the order that siblings take. */
enum
{
	ROW_COUNT = OUTLINE_COLUMNS,
	ROW_NUMBER,
	ROW_PARENT_NUMBER
};

typedef struct NumberedNodes
{
	OutlineNode *nodes; /* by number, after the top */
	int32 count;
	int32 received;
} NumberedNodes;

static void
receive_node(TupleTableSlot *row, void *argument)
{
	NumberedNodes *numbered = argument;
	bool is_top = row->tts_isnull[ROW_PARENT_NUMBER];
	OutlineNode *node;

	if (numbered->received == 0)
	{
		numbered->count = DatumGetInt32(row->tts_values[ROW_COUNT]);
		numbered->nodes = new_zeroed_array(OutlineNode, (Size) numbered->count + 1);
	}
	job_check_memory_often(++numbered->received);

	node = &numbered->nodes[DatumGetInt32(row->tts_values[ROW_NUMBER])];
	node->parent = &numbered->nodes[is_top ? 0 : DatumGetInt32(row->tts_values[ROW_PARENT_NUMBER])];
	outline_node_fill(node, row, is_top);
}

/* The nodes to show, numbered, each with a `level` that is right wherever it is not NULL. */
static char *
shown_nodes_query(const Selection *selection, int32 max_depth, QueryInputs *inputs)
{
	Oid nodes = node_table_find(selection->stored);
	const char *level = "n.depth";
	const char *is_root = "false";
	const char *below_root = "true";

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
		level, selection->stored->spec.several_parents ? "n.ancestors, n.distances," : "",
		quote_relation(nodes), outline_values_condition(selection, inputs), is_root, below_root,
		max_depth, selection->groups ? " AND s.node_id IS NOT NULL" : "",
		outline_sibling_order(selection, nodes), quote_relation(selection->table));
}

static char *
outline_query(const Selection *selection, int32 max_depth, QueryInputs *inputs)
{
	const char *parents = psprintf("LEFT JOIN shown p ON %s AND p.off_loop AND n.off_loop",
								   quote_equality("p.node_id", "n.parent_id", selection->id_type));

	/* The way down from the chosen root may lead through another parent than parent_id. */
	if (selection->node_text != NULL && selection->stored->spec.several_parents)
		parents = psprintf(
			"LEFT JOIN (SELECT c.number, pg_catalog.min(p.number) FROM shown c, "
			"ROWS FROM (pg_catalog.unnest(c.ancestors), pg_catalog.unnest(c.distances)) a (id, distance), shown p "
			"WHERE a.distance OPERATOR(pg_catalog.=) 1 AND %s AND p.level OPERATOR(pg_catalog.<) c.level "
			"GROUP BY 1) p (child, number) ON p.child OPERATOR(pg_catalog.=) n.number",
			quote_equality("p.node_id", "a.id", selection->id_type));
	return psprintf(
		"WITH shown AS MATERIALIZED (%s) "
		"SELECT n.label::pg_catalog.text, n.status::pg_catalog.text, "
		"n.node_value::numeric, n.child_value::numeric, n.total_value::numeric, "
		"(SELECT pg_catalog.count(*)::integer FROM shown), n.number, p.number FROM shown n %s",
		shown_nodes_query(selection, max_depth, inputs), parents);
}

void
outline_scan(Outline *outline, int32 max_depth)
{
	NumberedNodes numbered = {.nodes = palloc0(sizeof(OutlineNode))};
	QueryInputs inputs = {0};
	GucScope settings = guc_scope_begin();

	/* A group or branch that is newer than the statistics would be taken for a single row. */
	guc_set("enable_nestloop", "off");
	guc_set("jit", "off");
	query_read(outline_query(outline->selection, max_depth, &inputs), &inputs,
			   "reading the summary", receive_node, &numbered);
	guc_scope_end(settings);

	for (int32 i = numbered.count; i > 0; i--)
	{
		OutlineNode *node = &numbered.nodes[i];

		node->next_sibling = node->parent->first_child;
		node->parent->first_child = node;
	}
	outline->top = numbered.nodes;
	outline->count = numbered.count;
}
