#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "forest/path.h"
#include "forest/walk.h"
#include "pg/compat.h"
#include "pg/memory.h"
#include "pg/progress.h"
#include "stored/node_rows.h"

/* A node on the way down from the top of a spanning tree. */
typedef struct Level
{
	int32 node;
	int path_length; /* up to its own label */
	Datum id;
} Level;

typedef struct NodeRows
{
	const StoredHierarchy *stored;
	const Hierarchy *hierarchy;
	Difference *table;
	bool *is_stored;
	Datum *labels;
	Datum statuses[NODE_CYCLE + 1];
	Walk *walk;		 /* only if a node has several parents */
	Datum *elements; /* room for any node's ancestors */
	Level *route;	 /* to the last node filled in */
	int32 depth;
	StringInfoData path; /* a text of the route's labels */
	Datum *details;
	bool *detail_nulls;
	MemoryContext row_context;
} NodeRows;

List *
node_rows_details(const StoredHierarchy *stored)
{
	List *details = list_copy(stored->details);

	return stored->label_text ? lappend(details, stored->label_text) : details;
}

/* A label is shown in the rows of all the node's descendants, so each is made once. */
static void
make_labels(NodeRows *rows)
{
	int position = list_length(rows->stored->details);
	int32 count = rows->hierarchy->forest->count;
	FmgrInfo id_output;
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(rows->stored->shape->shown_id.type, &function, &is_varlena);
	fmgr_info(function, &id_output);
	rows->labels = new_array(Datum, count);
	for (int32 node = 0; node < count; node++)
	{
		MemoryContext caller;
		const char *id;

		CHECK_FOR_INTERRUPTS();
		if (rows->stored->label_text != NULL)
		{
			hierarchy_details(rows->hierarchy, node, rows->details, rows->detail_nulls);
			rows->labels[node] = rows->details[position];
			if (!rows->detail_nulls[position])
				continue;
		}
		caller = MemoryContextSwitchTo(rows->row_context);
		id = OutputFunctionCall(&id_output, hierarchy_id(rows->hierarchy, node));
		MemoryContextSwitchTo(caller);
		rows->labels[node] = CStringGetTextDatum(id);
		MemoryContextReset(rows->row_context);
		job_check_memory_often(node);
	}
}

static void
set_column(const NodeRows *rows, int column, Datum value)
{
	rows->table->fresh.values[column] = value;
	rows->table->fresh.nulls[column] = false;
}

/* Makes an array of rows->elements, which have the type of another column. */
static void
set_array(const NodeRows *rows, NodeColumn column, NodeColumn like, int32 count)
{
	Form_pg_attribute element = TupleDescAttr(rows->table->row_type, like);

	set_column(
		rows, column,
		PointerGetDatum(construct_array(rows->elements, count, element->atttypid, element->attlen,
										element->attbyval, element->attalign)));
}

/* Any fixed order will do, and not every type of id has one of its own. */
static int
compare_images(const void *a, const void *b, void *column)
{
	int16 length = ((Form_pg_attribute) column)->attlen;
	Datum left = *(const Datum *) a;
	Datum right = *(const Datum *) b;

	if (((Form_pg_attribute) column)->attbyval)
		return ((int64) left > (int64) right) - ((int64) left < (int64) right);
	if (length > 0)
		return memcmp(DatumGetPointer(left), DatumGetPointer(right), length);
	return DatumGetInt32(DirectFunctionCall2(byteacmp, left, right));
}

/* Ancestors that are equally near would otherwise follow the order of the source's rows. */
static void
order_ties(const NodeRows *rows, int32 count)
{
	const int32 *distances = rows->walk->distances + 1;

	for (int32 start = 0, end = 1; end <= count; end++)
		if (end == count || distances[end] != distances[start])
		{
			if (end - start > 1)
				qsort_interruptible(rows->elements + start, end - start, sizeof(Datum),
									compare_images,
									TupleDescAttr(rows->table->row_type, NODE_COLUMN_ID));
			start = end;
		}
}

/* Rows mostly come in preorder, so most of the last route still holds. */
static void
follow_route(NodeRows *rows, int32 node)
{
	const Forest *forest = rows->hierarchy->forest;
	int32 depth = forest->depth[node];
	int32 level = depth;

	for (; level >= 0 && (level > rows->depth || rows->route[level].node != node); level--)
	{
		rows->route[level].node = node;
		node = forest->parent[node];
	}
	rows->depth = depth;
	rows->path.len = level >= 0 ? rows->route[level].path_length : VARHDRSZ;
	while (++level <= depth)
	{
		Level *next = &rows->route[level];
		const text *label = (text *) DatumGetPointer(rows->labels[next->node]);

		path_append(&rows->path, "/", VARDATA_ANY(label), VARSIZE_ANY_EXHDR(label));
		next->path_length = rows->path.len;
		next->id = hierarchy_id(rows->hierarchy, next->node);
	}
	SET_VARSIZE(rows->path.data, rows->path.len);
}

static void
set_ancestors(const NodeRows *rows, int32 node)
{
	const Walk *walk = rows->walk;
	int32 count = walk ? walk_from(rows->walk, node) - 1 : rows->depth;

	for (int32 i = 0; i < count; i++)
		rows->elements[i] = walk ? hierarchy_id(rows->hierarchy, walk->nodes[i + 1])
								 : rows->route[count - 1 - i].id;
	if (walk != NULL)
		order_ties(rows, count);
	set_array(rows, NODE_COLUMN_ANCESTORS, NODE_COLUMN_ID, count);
	if (!rows->stored->spec.several_parents)
		return;
	for (int32 i = 0; i < count; i++)
		rows->elements[i] = Int32GetDatum(walk ? walk->distances[i + 1] : i + 1);
	set_array(rows, NODE_COLUMN_DISTANCES, NODE_COLUMN_DEPTH, count);
}

static void
set_route(const NodeRows *rows)
{
	for (int32 level = 0; level <= rows->depth && level < rows->stored->levels; level++)
		set_column(rows, NODE_COLUMN_FIRST_LEVEL + level, rows->labels[rows->route[level].node]);
	set_column(rows, NODE_COLUMN_LABEL_PATH, PointerGetDatum(rows->path.data));
	set_column(rows, NODE_COLUMN_DEPTH, Int32GetDatum(rows->depth));
	set_column(rows, NODE_COLUMN_ROOT_ID, rows->route[0].id);
}

static void
fill_row(NodeRows *rows, int32 node)
{
	TableRow fresh = rows->table->fresh;
	NodeFlags flags = rows->hierarchy->forest->flags[node];
	int first_detail = NODE_COLUMN_FIRST_LEVEL + rows->stored->levels;
	int details = list_length(rows->stored->details);

	memset(fresh.nulls, true, first_detail * sizeof(bool));
	follow_route(rows, node);
	set_column(rows, NODE_COLUMN_ID, rows->route[rows->depth].id);
	fresh.nulls[NODE_COLUMN_PARENT_ID] =
		!hierarchy_parent_id(rows->hierarchy, node, &fresh.values[NODE_COLUMN_PARENT_ID]);
	set_column(rows, NODE_COLUMN_LABEL, rows->labels[node]);
	set_column(rows, NODE_COLUMN_IS_LEAF, BoolGetDatum(flags.is_leaf));
	set_column(rows, NODE_COLUMN_STATUS, rows->statuses[flags.status]);
	if (!flags.on_loop)
		set_ancestors(rows, node);
	if (flags.status == NODE_OK)
		set_route(rows);
	if (details == 0)
		return;
	hierarchy_details(rows->hierarchy, node, rows->details, rows->detail_nulls);
	memcpy(fresh.values + first_detail, rows->details, details * sizeof(Datum));
	memcpy(fresh.nulls + first_detail, rows->detail_nulls, details * sizeof(bool));
}

static void
compare_stored_row(TupleTableSlot *slot, void *argument)
{
	NodeRows *rows = argument;
	TableRow stored = table_row_at(slot, 0);
	MemoryContext caller = MemoryContextSwitchTo(rows->row_context);
	int32 node = stored_row_node(rows->hierarchy, stored);

	if (node == NO_NODE || rows->is_stored[node])
		difference_remove(rows->table, stored);
	else
	{
		rows->is_stored[node] = true;
		fill_row(rows, node);
		difference_compare(rows->table, stored);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(rows->row_context);
}

static void
add_missing_rows(NodeRows *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(rows->row_context);

	for (int32 node = 0; node < rows->hierarchy->forest->count; node++)
	{
		progress_step("building node rows", node);
		if (rows->is_stored[node])
			continue;
		fill_row(rows, node);
		difference_add(rows->table);
		MemoryContextReset(rows->row_context);
	}
	MemoryContextSwitchTo(caller);
}

void
node_rows_compare(const StoredHierarchy *stored, const Hierarchy *hierarchy, Difference *table)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll node rows", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	const Forest *forest = hierarchy->forest;
	NodeRows rows = {
		.stored = stored,
		.hierarchy = hierarchy,
		.table = table,
		.is_stored = new_zeroed_array(bool, forest->count),
		.walk = forest->parents ? walk_create_upward(forest) : NULL,
		.elements = new_array(Datum, forest->parents ? forest->count : forest->max_depth),
		.route = new_array(Level, forest->max_depth + 1),
		.depth = -1,
		.details = new_array(Datum, list_length(stored->details) + 1),
		.detail_nulls = new_array(bool, list_length(stored->details) + 1),
		.row_context = AllocSetContextCreate(context, "hierroll row", ALLOCSET_DEFAULT_SIZES)};

	for (NodeStatus status = 0; status < lengthof(rows.statuses); status++)
		rows.statuses[status] = CStringGetTextDatum(node_status_name(status));
	initStringInfo(&rows.path);
	make_labels(&rows);

	query_read(difference_select(table), NULL, "comparing node rows", compare_stored_row, &rows);
	add_missing_rows(&rows);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}
