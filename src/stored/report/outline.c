/* Reads the stored nodes that a picture shows, in one query, and links them into a tree. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "pg/call_argument.h"
#include "pg/memory.h"
#include "pg/quote.h"
#include "stored/report/outline.h"

/* The columns of the query. Nodes are numbered from 1, in the order that siblings take. */
enum
{
	ROW_COUNT,
	ROW_NUMBER,
	ROW_PARENT_NUMBER,
	ROW_LABEL,
	ROW_STATUS,
	ROW_FIRST_VALUE
};

typedef struct Reader
{
	OutlineNode *nodes; /* by number, after the top */
	int32 count;
	int32 received;
} Reader;

static char *
row_text(TupleTableSlot *row, int column)
{
	return row->tts_isnull[column] ? pstrdup("") : TextDatumGetCString(row->tts_values[column]);
}

static char *
node_label(TupleTableSlot *row)
{
	char *label = row_text(row, ROW_LABEL);

	for (char *c = label; *c != '\0'; c++)
		if ((unsigned char) *c < ' ' || *c == '\x7f')
			*c = ' ';
	if (row->tts_isnull[ROW_PARENT_NUMBER] && !row->tts_isnull[ROW_STATUS])
		return psprintf("%s (%s)", label, row_text(row, ROW_STATUS));
	return label;
}

static void
receive_node(TupleTableSlot *row, void *argument)
{
	Reader *reader = argument;
	OutlineNode *node;

	if (reader->received == 0)
	{
		reader->count = DatumGetInt32(row->tts_values[ROW_COUNT]);
		reader->nodes = new_zeroed_array(OutlineNode, (Size) reader->count + 1);
	}
	job_check_memory_often(++reader->received);

	node = &reader->nodes[DatumGetInt32(row->tts_values[ROW_NUMBER])];
	node->parent = reader->nodes;
	if (!row->tts_isnull[ROW_PARENT_NUMBER])
		node->parent += DatumGetInt32(row->tts_values[ROW_PARENT_NUMBER]);
	node->label = node_label(row);
	for (int i = 0; i < FACT_SETS; i++)
	{
		node->nulls[i] = row->tts_isnull[ROW_FIRST_VALUE + i];
		if (!node->nulls[i])
			node->values[i] =
				PointerGetDatum(PG_DETOAST_DATUM_COPY(row->tts_values[ROW_FIRST_VALUE + i]));
	}
	if (!node->nulls[ALL_FACTS])
		node->amount = DatumGetFloat8(
			DirectFunctionCall1(numeric_float8_no_overflow, node->values[ALL_FACTS]));
	if (!isfinite(node->amount))
		node->amount = 0;
}

static char *
values_join(const Selection *selection, QueryInputs *inputs)
{
	List *group_sql = NIL;
	ListCell *cell;
	int type =
		query_add_param(inputs, TEXTOID, CStringGetTextDatum(selection->measure->type), false);

	foreach (cell, selection->groups)
		group_sql = lappend(
			group_sql, psprintf("s.%s", quote_identifier(((OwnedColumn *) lfirst(cell))->name)));
	return psprintf("LEFT JOIN %s s ON %s AND s.measure_type OPERATOR(pg_catalog.=) $%d%s",
					quote_relation(selection->table),
					quote_equality("s.node_id", "n.node_id", selection->id_type), type,
					selection_group_condition(selection, group_sql, inputs));
}

/* A node has no sort_order between a replace and the next refresh. */
static char *
sibling_order(const Selection *selection, Oid nodes)
{
	const char *column = node_table_sort_order(selection->stored, nodes);

	return psprintf("%sn.depth IS NULL, s.total_value DESC NULLS LAST, n.label, n.node_id",
					column ? psprintf("n.%s, ", quote_identifier(column)) : "");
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
		"%1$s AS level, n.node_id, n.parent_id, n.label, "
		"CASE WHEN n.depth IS NULL THEN n.status END AS status, n.ancestors IS NOT NULL AS off_loop, "
		"%2$s s.node_value, s.child_value, s.total_value "
		"FROM %3$s n %4$s WHERE %5$s OR %6$s AND COALESCE(%1$s, 0) OPERATOR(pg_catalog.<=) %7$d%8$s",
		level, selection->stored->spec.several_parents ? "n.ancestors, n.distances," : "",
		quote_relation(nodes), values_join(selection, inputs), is_root, below_root, max_depth,
		selection->groups ? " AND s.node_id IS NOT NULL" : "", sibling_order(selection, nodes));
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
		"SELECT (SELECT pg_catalog.count(*)::integer FROM shown), n.number, p.number, "
		"n.label::pg_catalog.text, n.status::pg_catalog.text, "
		"n.node_value::numeric, n.child_value::numeric, n.total_value::numeric FROM shown n %s",
		shown_nodes_query(selection, max_depth, inputs), parents);
}

static void
list_in_preorder(Outline *outline, int32 max_depth)
{
	OutlineNode *node = outline->top->first_child;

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

Outline *
outline_read(FunctionCallInfo fcinfo)
{
	const Selection *selection = selection_read(fcinfo, "root");
	NullableDatum depth = optional_argument(fcinfo, "max_depth");
	int32 max_depth = depth.isnull ? PG_INT32_MAX : DatumGetInt32(depth.value);
	Outline *outline = palloc0(sizeof(Outline));
	Reader reader = {.nodes = palloc0(sizeof(OutlineNode))};
	QueryInputs inputs = {0};
	GucScope settings;

	if (max_depth < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"max_depth\" must not be negative"),
				errhint("Pass 0 for the roots alone, or leave it out for all levels."));
	if (selection->groups != NIL && selection->group_values == NULL)
		selection_wrong_groups(selection);

	/* A group or branch that is newer than the statistics would be taken for a single row. */
	settings = guc_scope_begin();
	guc_set("enable_nestloop", "off");
	guc_set("jit", "off");
	query_read(outline_query(selection, max_depth, &inputs), &inputs, "reading the summary",
			   receive_node, &reader);
	guc_scope_end(settings);
	if (reader.count == 0 && selection->node_text != NULL)
		selection_no_such_node(selection);
	if (!selection->measure->refreshed)
		ereport(NOTICE,
				errmsg("measure \"%s\" has not been refreshed since it was defined",
					   selection->measure->type),
				errhint("Call hierroll.refresh."));

	for (int32 i = reader.count; i > 0; i--)
	{
		OutlineNode *node = &reader.nodes[i];

		node->next_sibling = node->parent->first_child;
		node->parent->first_child = node;
	}
	outline->selection = selection;
	outline->top = reader.nodes;
	outline->preorder = new_array(OutlineNode *, reader.count);
	list_in_preorder(outline, max_depth);
	return outline;
}
