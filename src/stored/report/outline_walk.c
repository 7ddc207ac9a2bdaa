/* Reads the tops, and then one level after another: the children of the nodes that are opened. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_am_d.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "pg/guc.h"
#include "pg/memory.h"
#include "pg/progress.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "stored/ddl/node_indexes.h"
#include "stored/report/outline_rows.h"
#include "stored/report/outline_walk.h"

/* The queries' further columns. */
enum
{
	ROW_PARENT_PLACE = OUTLINE_COLUMNS, /* among the opened nodes, from 1 */
	ROW_ID,
	ROW_HAS_CHILDREN
};

/* A node whose children can be read. */
typedef struct OpenableNode
{
	OutlineNode *node;
	Datum id;
	int32 place; /* in the order of reading */
	OutlineNode *last_child;
	double children_amount; /* the sum of the sizes of what they pass up */
	double share;			/* of the whole picture */
	struct OpenableNode *above;
} OpenableNode;

typedef struct OutlineWalk
{
	Outline *outline;
	Oid nodes;
	int16 id_length;
	bool id_by_value;
	char id_alignment;
	int32 max_rows; /* NO_OUTLINE_LIMIT, unless the routes might be too many */
	List *opened;	/* of OpenableNode */
	List *found;	/* of OpenableNode, among their children */
} OutlineWalk;

static bool
is_under_policy(Oid relid)
{
	return check_enable_rls(relid, InvalidOid, true) == RLS_ENABLED;
}

bool
outline_can_walk(const Selection *selection)
{
	Oid nodes = node_table_find(selection->stored);

	if (selection->stored->spec.several_parents && !node_index_finds_shared(nodes))
		return false;
	if (is_under_policy(nodes) || (selection->groups != NIL && is_under_policy(selection->table)))
		return false;
	return node_indexes_lead_down(nodes) &&
		   column_leads_index(selection->table, "node_id", BTREE_AM_OID);
}

static void
receive_child(TupleTableSlot *row, void *argument)
{
	OutlineWalk *walk = argument;
	OpenableNode *parent =
		list_nth(walk->opened, DatumGetInt32(row->tts_values[ROW_PARENT_PLACE]) - 1);
	OutlineNode *node = palloc0(sizeof(OutlineNode));

	job_check_memory_often(++walk->outline->count);
	progress_step("reading the summary", walk->outline->count);
	outline_node_fill(node, row, parent->node == walk->outline->top);
	if (parent->node != walk->outline->top)
		outline_node_set_weight(node, outline_row_weight(walk->outline, row));
	node->parent = parent->node;
	if (parent->last_child == NULL)
		parent->node->first_child = node;
	else
		parent->last_child->next_sibling = node;
	parent->last_child = node;
	parent->children_amount += fabs(node->passed);

	if (!row->tts_isnull[ROW_HAS_CHILDREN] && DatumGetBool(row->tts_values[ROW_HAS_CHILDREN]))
	{
		OpenableNode *found = palloc(sizeof(OpenableNode));

		*found = (OpenableNode){
			.node = node,
			.id = datumCopy(row->tts_values[ROW_ID], walk->id_by_value, walk->id_length),
			.place = list_length(walk->found),
			.above = parent};
		walk->found = lappend(walk->found, found);
	}
}

/*
 * `from` gives n and p, its parent's place. Each lookup is fenced with OFFSET, since statistics
 * from before the first refresh would have the planner scan. A node on a loop shows no children.
 */
static void
read_level(OutlineWalk *walk, const char *from, bool needs_values, QueryInputs *inputs)
{
	const Selection *selection = walk->outline->selection;
	const char *parent_place = selection->stored->spec.several_parents && walk->outline->count > 0
								   ? "pg_catalog.array_position(n.ancestors, n.above)"
								   : NULL;
	const char *rows = psprintf(
		"SELECT p.place, p.id AS above, n.*, s.* FROM %s %s JOIN LATERAL (SELECT node_value, "
		"child_value, total_value FROM %s s WHERE %s OFFSET 0) s ON true%s",
		from, needs_values ? "" : "LEFT", quote_relation(selection->table),
		outline_values_condition(selection, inputs),
		walk->max_rows < NO_OUTLINE_LIMIT ? psprintf(" LIMIT %d", walk->max_rows + 1) : "");

	walk->found = NIL;
	query_read(
		psprintf("SELECT n.label::pg_catalog.text, (" BROKEN_STATUS_SQL ")::pg_catalog.text, %s, "
				 "n.node_value::numeric, n.child_value::numeric, n.total_value::numeric, "
				 "n.place::integer, n.node_id::%s, NOT n.is_leaf AND n.ancestors IS NOT NULL "
				 "FROM (%s) n ORDER BY %s",
				 outline_weight_sql(selection, parent_place, inputs),
				 quote_type(selection->id_type, -1), rows,
				 outline_sibling_order(selection, walk->nodes, "n.total_value")),
		inputs, NULL, receive_child, walk);
}

/* The FROM items for the node table's rows that meet a condition, which may refer to p. */
static char *
nodes_under(const OutlineWalk *walk, const char *parents, const char *condition)
{
	const Selection *selection = walk->outline->selection;
	const char *order = node_table_later_name(selection->stored, walk->nodes, SORT_ORDER_COLUMN);

	return psprintf(
		"%s CROSS JOIN LATERAL (SELECT %snode_id, label, depth, status, is_leaf, ancestors%s%s "
		"FROM %s n WHERE %s OFFSET 0) n",
		parents, outline_weights_item(selection, walk->nodes), order ? ", " : "",
		order ? quote_identifier(order) : "", quote_relation(walk->nodes), condition);
}

static void
read_tops(OutlineWalk *walk)
{
	const Selection *selection = walk->outline->selection;
	const char *is_top =
		"n.depth OPERATOR(pg_catalog.=) 0 OR n.depth IS NULL AND n.ancestors[1] IS NULL";
	QueryInputs inputs = {0};

	if (selection->node_text != NULL)
		is_top = quote_equality("n.node_id",
								psprintf("$%d", query_add_param(&inputs, selection->id_type,
																selection->node_id, false)),
								selection->id_type);
	read_level(walk, nodes_under(walk, "(SELECT NULL AS id, 1 AS place) p", is_top),
			   selection->groups != NIL && selection->node_text == NULL, &inputs);
}

static void
read_children(OutlineWalk *walk)
{
	Oid id_type = walk->outline->selection->id_type;
	Datum *ids = new_array(Datum, list_length(walk->opened));
	const char *is_child = quote_equality("n.parent_id", "p.id", id_type);
	QueryInputs inputs = {0};
	ListCell *cell;

	if (walk->outline->selection->stored->spec.several_parents)
		is_child = psprintf("(%s OR %s)", is_child, shared_child_condition("n.", "p.id"));
	foreach (cell, walk->opened)
		ids[foreach_current_index(cell)] = ((OpenableNode *) lfirst(cell))->id;
	query_add_param(
		&inputs, get_array_type(id_type),
		PointerGetDatum(construct_array(ids, list_length(walk->opened), id_type, walk->id_length,
										walk->id_by_value, walk->id_alignment)),
		false);
	read_level(walk,
			   nodes_under(walk, "pg_catalog.unnest($1) WITH ORDINALITY p (id, place)",
						   psprintf("%s AND n.ancestors IS NOT NULL", is_child)),
			   walk->outline->selection->groups != NIL, &inputs);
}

static int
compare_shares(const ListCell *a, const ListCell *b)
{
	const OpenableNode *one = lfirst(a);
	const OpenableNode *other = lfirst(b);

	if (one->share != other->share)
		return one->share < other->share ? 1 : -1;
	return one->place - other->place;
}

static List *
largest_shares(List *found, int32 limit)
{
	ListCell *cell;

	foreach (cell, found)
	{
		OpenableNode *parent = lfirst(cell);
		const OpenableNode *above = parent->above;
		double whole = fmax(fabs(above->node->total), above->children_amount);

		parent->share =
			whole > 0 ? above->share * (fabs(parent->node->passed) / whole) : above->share;
	}
	if (list_length(found) > limit)
		list_sort(found, compare_shares);
	return list_truncate(found, limit);
}

bool
outline_walk(Outline *outline, OutlineLimits limits)
{
	OpenableNode top = {.node = palloc0(sizeof(OutlineNode)), .share = 1};
	OutlineWalk walk = {outline, node_table_find(outline->selection->stored),
						.max_rows = NO_OUTLINE_LIMIT, .opened = list_make1(&top)};
	GucScope settings = guc_scope_begin();

	if (outline->selection->stored->spec.several_parents && limits.max_opened == NO_OUTLINE_LIMIT)
		walk.max_rows = MAX_REPEATED_ROWS;
	guc_set("enable_seqscan", "off");
	guc_set("jit", "off");
	get_typlenbyvalalign(outline->selection->id_type, &walk.id_length, &walk.id_by_value,
						 &walk.id_alignment);
	outline->top = top.node;
	read_tops(&walk);
	for (int32 level = 0; level < limits.max_depth && walk.found != NIL; level++)
	{
		if (outline->count > walk.max_rows)
			break;
		walk.opened = largest_shares(walk.found, limits.max_opened);
		read_children(&walk);
	}
	guc_scope_end(settings);
	return outline->count <= walk.max_rows;
}
