/* Makes each node's row of the node table, with its ancestors, path, levels and details. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "forest/route.h"
#include "forest/walk.h"
#include "pg/compat.h"
#include "pg/memory.h"
#include "registry/give_way.h"
#include "stored/ancestor_limit.h"
#include "stored/node_match.h"
#include "stored/node_rows.h"
#include "stored/node_weights.h"

#define LABEL_BLOCK_SIZE 8192

struct NodeRows
{
	const StoredHierarchy *stored;
	const Hierarchy *hierarchy;
	Difference *difference;
	Datum *labels;
	char *next_label; /* in the last block of labels */
	Size label_room;
	Datum statuses[NODE_CYCLE + 1];
	Datum incomplete;
	int total_status; /* the column's position, or -1 */
	NodeNumbers *numbers;
	NodeWeights *weights; /* NULL if the table has none */
	Walk *walk;			  /* only if a node has several parents */
	Datum *elements;	  /* room for any node's ancestors */
	Route *route;		  /* to the last node filled in */
	Datum *details;
	bool *detail_nulls;

	NodeMatch *match;
	ItemPointerData *places; /* of each node's stored row; not valid if it has none */
	bool *is_stale;
	MemoryContext row_context;
};

List *
node_rows_details(const StoredHierarchy *stored)
{
	List *details = list_copy(stored->details);

	return stored->label_text ? lappend(details, stored->label_text) : details;
}

/* Labels lie end to end in blocks, which halves the memory of short ones. */
static Datum
keep_label(NodeRows *rows, const char *label, Size length)
{
	Size size = VARHDRSZ_SHORT + length;
	char *kept;

	if (size > VARATT_SHORT_MAX)
		return PointerGetDatum(cstring_to_text_with_len(label, length));
	if (size > rows->label_room)
	{
		rows->label_room = LABEL_BLOCK_SIZE;
		rows->next_label = new_array(char, LABEL_BLOCK_SIZE);
	}
	kept = rows->next_label;
	rows->next_label += size;
	rows->label_room -= size;
	SET_VARSIZE_SHORT(kept, size);
	memcpy(VARDATA_SHORT(kept), label, length);
	return PointerGetDatum(kept);
}

static Datum
label_from_id(NodeRows *rows, int32 node, FmgrInfo *id_output, MemoryContext scratch)
{
	Datum id = hierarchy_id(rows->hierarchy, node);
	bool is_path = rows->stored->shape->id_is_path;
	char digits[MAXINT8LEN + 1];
	MemoryContext caller;
	const char *text;
	Datum label;

	if (!is_path && id_output->fn_oid == F_TEXTOUT)
		return id;
	if (id_output->fn_oid == F_INT8OUT)
		return keep_label(rows, digits, pg_lltoa(DatumGetInt64(id), digits));
	caller = MemoryContextSwitchTo(scratch);
	text = is_path ? text_to_cstring(hierarchy_last_segment(rows->hierarchy, node))
				   : OutputFunctionCall(id_output, id);
	MemoryContextSwitchTo(caller);
	label = keep_label(rows, text, strlen(text));
	MemoryContextReset(scratch);
	job_check_memory_often(node);
	return label;
}

/* A label is shown in the rows of all the node's descendants, so each is made once. */
static void
make_labels(NodeRows *rows)
{
	int position = list_length(rows->stored->details);
	int32 count = rows->hierarchy->forest->count;
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll id", ALLOCSET_DEFAULT_SIZES);
	FmgrInfo id_output;
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(rows->stored->shape->shown_id.type, &function, &is_varlena);
	fmgr_info(function, &id_output);
	rows->labels = new_array(Datum, count);
	for (int32 node = 0; node < count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		if (rows->stored->label_text != NULL)
		{
			hierarchy_details(rows->hierarchy, node, rows->details, rows->detail_nulls);
			rows->labels[node] = rows->details[position];
			if (!rows->detail_nulls[position])
				continue;
		}
		rows->labels[node] = label_from_id(rows, node, &id_output, scratch);
	}
}

static void
set_column(const NodeRows *rows, int column, Datum value)
{
	rows->difference->fresh.values[column] = value;
	rows->difference->fresh.nulls[column] = false;
}

/* Makes an array of rows->elements, which have the type of another column. */
static void
set_array(const NodeRows *rows, NodeColumn column, NodeColumn like, int32 count)
{
	Form_pg_attribute element = TupleDescAttr(rows->difference->row_type, like);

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
									TupleDescAttr(rows->difference->row_type, NODE_COLUMN_ID));
			start = end;
		}
}

/* Rows mostly come in preorder, so most of the last route still holds. */
static void
follow_route(const NodeRows *rows, int32 node)
{
	const Forest *forest = rows->hierarchy->forest;

	for (int32 level = route_move_to(rows->route, forest, node); level <= forest->depth[node];
		 level++)
	{
		int32 next = rows->route->nodes[level];

		route_set(rows->route, level, next, hierarchy_id(rows->hierarchy, next),
				  (text *) DatumGetPointer(rows->labels[next]));
	}
}

/* Returns their number. With several parents, their ids stay in rows->elements. */
static int32
set_ancestors(const NodeRows *rows, int32 node)
{
	const Walk *walk = rows->walk;
	int32 count = walk ? walk_from(rows->walk, node) - 1 : rows->route->depth;

	if (walk == NULL)
		set_column(rows, NODE_COLUMN_ANCESTORS,
				   PointerGetDatum(route_id_array(rows->route, count)));
	else
	{
		for (int32 i = 0; i < count; i++)
			rows->elements[i] = hierarchy_id(rows->hierarchy, walk->nodes[i + 1]);
		order_ties(rows, count);
		set_array(rows, NODE_COLUMN_ANCESTORS, NODE_COLUMN_ID, count);
	}
	return count;
}

static void
set_distances(const NodeRows *rows, int32 count)
{
	for (int32 i = 0; i < count; i++)
		rows->elements[i] = Int32GetDatum(rows->walk ? rows->walk->distances[i + 1] : i + 1);
	set_array(rows, NODE_COLUMN_DISTANCES, NODE_COLUMN_DEPTH, count);
}

static void
set_route(const NodeRows *rows)
{
	const Route *route = rows->route;
	const StoredHierarchy *stored = rows->stored;
	int32 levels = stored->pad_levels ? stored->levels : Min(route->depth + 1, stored->levels);

	for (int32 level = 0; level < levels; level++)
		set_column(rows, NODE_COLUMN_FIRST_LEVEL + level,
				   rows->labels[route->nodes[Min(level, route->depth)]]);
	set_column(rows, NODE_COLUMN_LABEL_PATH, PointerGetDatum(route_path(route, route->depth + 1)));
	set_column(rows, NODE_COLUMN_DEPTH, Int32GetDatum(route->depth));
	set_column(rows, NODE_COLUMN_ROOT_ID, route_id(route, 0));
}

void
node_rows_fill(const NodeRows *rows, int32 node)
{
	TableRow fresh = rows->difference->fresh;
	NodeFlags flags = rows->hierarchy->forest->flags[node];
	int first_detail = NODE_COLUMN_FIRST_LEVEL + rows->stored->levels;
	int details = list_length(rows->stored->details);
	int32 ancestors = 0;

	memset(fresh.nulls, true, first_detail * sizeof(bool));
	follow_route(rows, node);
	set_column(rows, NODE_COLUMN_ID, route_id(rows->route, rows->route->depth));
	fresh.nulls[NODE_COLUMN_PARENT_ID] =
		!hierarchy_parent_id(rows->hierarchy, node, &fresh.values[NODE_COLUMN_PARENT_ID]);
	set_column(rows, NODE_COLUMN_LABEL, rows->labels[node]);
	set_column(rows, NODE_COLUMN_IS_LEAF, BoolGetDatum(flags.is_leaf));
	set_column(rows, NODE_COLUMN_STATUS, rows->statuses[flags.status]);
	if (!flags.on_loop)
		ancestors = set_ancestors(rows, node);
	if (rows->weights != NULL)
		node_weights_fill(rows->weights, node, rows->route->nodes, rows->elements, fresh);
	if (!flags.on_loop && rows->stored->spec.several_parents)
		set_distances(rows, ancestors);
	if (flags.status == NODE_OK)
		set_route(rows);
	if (rows->total_status >= 0)
	{
		fresh.values[rows->total_status] = rows->incomplete;
		fresh.nulls[rows->total_status] = !forest_is_incomplete(rows->hierarchy->forest, node);
	}
	node_numbers_fill(rows->numbers, node, fresh);
	if (details == 0)
		return;
	hierarchy_details(rows->hierarchy, node, rows->details, rows->detail_nulls);
	memcpy(fresh.values + first_detail, rows->details, details * sizeof(Datum));
	memcpy(fresh.nulls + first_detail, rows->detail_nulls, details * sizeof(bool));
}

static void
fill_row(int32 node, void *rows)
{
	node_rows_fill(rows, node);
}

/* Only the last row shows whether this one's numbers can stay, so it is not replaced yet. */
static void
read_stored_row(TupleTableSlot *slot, void *argument)
{
	NodeRows *rows = argument;
	TableRow stored = table_row_at(slot, 0);
	MemoryContext caller = MemoryContextSwitchTo(rows->row_context);
	int32 node = node_match_row(rows->match, stored);

	if (node != NO_NODE)
	{
		node_numbers_take(rows->numbers, node, stored);
		if (rows->weights != NULL)
			node_weights_take(rows->weights, node, stored);
		node_rows_fill(rows, node);
		rows->is_stale[node] = difference_is_stale(rows->difference, stored);
		rows->places[node] = *stored_row_place(rows->difference, stored);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(rows->row_context);
}

static void
replace_stale_rows(NodeRows *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(rows->row_context);

	for (int32 node = 0; node < rows->hierarchy->forest->count; node++)
	{
		if (!rows->is_stale[node] || !ItemPointerIsValid(&rows->places[node]))
			continue;
		CHECK_FOR_INTERRUPTS();
		node_rows_fill(rows, node);
		difference_replace(rows->difference, &rows->places[node]);
		MemoryContextReset(rows->row_context);
	}
	MemoryContextSwitchTo(caller);
}

/* A separator of the user's makes a path for people, which has no quotes. */
static Route *
create_label_route(const StoredHierarchy *stored, Oid id_type)
{
	const char *separator = stored->label_separator;

	return route_create((RouteFormat){.id_type = id_type,
									  .path_root_first = true,
									  .separator = separator ? separator : "/",
									  .omits_leading_separator = separator != NULL,
									  .never_quotes = separator != NULL});
}

void
node_rows_check_size(const Hierarchy *hierarchy)
{
	hierarchy_check_depth(hierarchy);
	check_ancestor_count(hierarchy->forest);
}

NodeRows *
node_rows_begin(const StoredHierarchy *stored, const Hierarchy *hierarchy, Difference *difference,
				NodeNumbers *numbers)
{
	const Forest *forest = hierarchy->forest;
	const OwnedColumn *id = list_nth(difference->table->columns, NODE_COLUMN_ID);
	NodeRows *rows = palloc(sizeof(NodeRows));

	*rows = (NodeRows){
		.stored = stored,
		.hierarchy = hierarchy,
		.difference = difference,
		.incomplete = CStringGetTextDatum(INCOMPLETE_STATUS),
		.total_status = position_standing_for(difference->table->columns, TOTAL_STATUS_COLUMN),
		.numbers = numbers,
		.weights = node_weights_begin(stored, hierarchy, difference->table),
		.walk = forest->parents ? walk_create_upward(forest) : NULL,
		.elements = new_array(Datum, forest->parents ? forest->count : forest->max_depth),
		.route = create_label_route(stored, id->type),
		.details = new_array(Datum, list_length(stored->details) + 1),
		.detail_nulls = new_array(bool, list_length(stored->details) + 1)};
	for (NodeStatus status = 0; status < lengthof(rows->statuses); status++)
		rows->statuses[status] = CStringGetTextDatum(node_status_name(status));
	make_labels(rows);
	return rows;
}

void
node_rows_compare(const StoredHierarchy *stored, const Hierarchy *hierarchy, Difference *difference)
{
	MemoryContext caller = MemoryContextSwitchTo(difference->context);
	const Forest *forest = hierarchy->forest;
	NodeRows *rows = node_rows_begin(stored, hierarchy, difference,
									 node_numbers_begin(forest, difference->table));

	rows->match = node_match_begin(hierarchy, difference, fill_row, rows);
	rows->places = new_zeroed_array(ItemPointerData, forest->count);
	rows->is_stale = new_zeroed_array(bool, forest->count);
	rows->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	stored_rows_read(difference, "comparing node rows", read_stored_row, rows);
	node_numbers_mend(rows->numbers, rows->is_stale);
	replace_stale_rows(rows);
	node_match_finish(rows->match, "building node rows");
	MemoryContextSwitchTo(caller);
}
