/*
 * Keeps the values of order_by for each row, and sorts siblings by them with PostgreSQL's own
 * comparators. A node goes by the first of its rows, and an added node by the first row below it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/sortsupport.h"

#include "argument/keytype.h"
#include "hierarchy/sibling_order.h"
#include "pg/cast.h"

/* The packed values of one row. NULL stands for no row, which comes after all others. */
typedef const uint64 *SortValues;

/* A node while it is sorted. Most comparisons need no more than its first value. */
typedef struct Sibling
{
	Datum leading; /* abbreviated, where the type can do that */
	SortValues values;
	int32 node;
	bool is_null;
} Sibling;

struct SiblingOrder
{
	MemoryContext context;
	KeyColumn *column;
	SortSupportData leading;
	SortSupport keys;
	Datum *values; /* room for two rows */
	bool *nulls;

	SiblingSorter sorter;
	const KeyList *ids;
	bool has_integer_ids;
	SortValues *own;		 /* by node */
	SortValues *first_below; /* by node, with its own rows; NULL unless nodes were added */
	Sibling *by_node; /* made in the order of the rows, which is that of their values in memory */
	Sibling *siblings;
	Size sibling_capacity;
};

static void
prepare_support(SortSupport support, const OrderBy *order_by, int key, bool abbreviate)
{
	const SortGroupClause *clause = list_nth(order_by->clauses, key);

	support->ssup_cxt = CurrentMemoryContext;
	support->ssup_collation = ((SqlExpr *) list_nth(order_by->keys, key))->collation;
	support->ssup_nulls_first = clause->nulls_first;
	support->abbreviate = abbreviate;
	PrepareSortSupportFromOrderingOp(clause->sortop, support);
}

SiblingOrder *
sibling_order_select(const Shape *shape, KeyTable *nodes)
{
	const List *keys = shape->order_by->keys;
	SiblingOrder *order = palloc0(sizeof(SiblingOrder));
	MemoryContext caller;

	order->column = key_table_add(nodes, keys, layout_for_values(keys));
	order->column->lacks_made_up_rows = true;
	order->context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll order", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(order->context);
	order->keys = new_zeroed_array(SortSupportData, list_length(keys));
	for (int key = 0; key < list_length(keys); key++)
		prepare_support(&order->keys[key], shape->order_by, key, false);
	prepare_support(&order->leading, shape->order_by, 0, true);
	order->values = new_array(Datum, 2 * list_length(keys));
	order->nulls = new_array(bool, 2 * list_length(keys));
	MemoryContextSwitchTo(caller);
	return order;
}

KeyColumn *
sibling_order_column(const SiblingOrder *order)
{
	return order->column;
}

static int
compare_values(const SiblingOrder *order, SortValues a, SortValues b)
{
	const KeyLayout *layout = order->column->keys.layout;
	int count = layout->count;
	int result = 0;

	if (a == NULL || b == NULL)
		return (a == NULL) - (b == NULL);
	key_decode(layout, a, order->values, order->nulls);
	key_decode(layout, b, order->values + count, order->nulls + count);
	for (int i = 0; result == 0 && i < count; i++)
		result = ApplySortComparator(order->values[i], order->nulls[i], order->values[count + i],
									 order->nulls[count + i], &order->keys[i]);
	return result;
}

static void
keep_first(const SiblingOrder *order, SortValues *first, SortValues other)
{
	if (compare_values(order, other, *first) < 0)
		*first = other;
}

bool
sibling_order_precedes(const SiblingOrder *order, const uint64 *a, const uint64 *b)
{
	return compare_values(order, a, b) < 0;
}

static int
compare_ids(const SiblingOrder *order, int32 a, int32 b)
{
	const KeyList *ids = order->ids;

	if (order->has_integer_ids)
		return (int64) ids->entries[a] < (int64) ids->entries[b] ? -1 : a != b;
	return key_compare(ids->layout, key_at(ids, a), key_at(ids, b));
}

static inline int
compare_siblings(const Sibling *a, const Sibling *b, SiblingOrder *order)
{
	int result = 0;

	if (a->values != NULL && b->values != NULL)
		result =
			ApplySortComparator(a->leading, a->is_null, b->leading, b->is_null, &order->leading);
	if (result == 0)
		result = compare_values(order, a->values, b->values);
	return result != 0 ? result : compare_ids(order, a->node, b->node);
}

#define ST_SORT sort_siblings
#define ST_ELEMENT_TYPE Sibling
#define ST_COMPARE(a, b, order) compare_siblings(a, b, order)
#define ST_COMPARE_ARG_TYPE SiblingOrder
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static Sibling
make_sibling(SiblingOrder *order, int32 node)
{
	Sibling sibling = {.values = order->own[node], .node = node};

	if (sibling.values == NULL && order->first_below != NULL)
		sibling.values = order->first_below[node];
	if (sibling.values == NULL)
		return sibling;
	key_decode(order->column->keys.layout, sibling.values, order->values, order->nulls);
	sibling.leading = order->values[0];
	sibling.is_null = order->nulls[0];
	if (order->leading.abbrev_converter != NULL && !sibling.is_null)
		sibling.leading = order->leading.abbrev_converter(sibling.leading, &order->leading);
	return sibling;
}

static void
sort_children(int32 parent, int32 *children, int32 count, void *argument)
{
	SiblingOrder *order = argument;

	if (order->first_below != NULL && parent != NO_NODE)
		for (int32 i = 0; i < count; i++)
		{
			CHECK_FOR_INTERRUPTS();
			keep_first(order, &order->first_below[parent], order->first_below[children[i]]);
		}
	if (count == 1)
		return;

	reserve_array(order->siblings, order->sibling_capacity, count);
	for (int32 i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		order->siblings[i] = order->by_node[children[i]];
		if (order->siblings[i].values == NULL)
			order->siblings[i] = make_sibling(order, children[i]);
	}
	sort_siblings(order->siblings, count, order);
	for (int32 i = 0; i < count; i++)
		children[i] = order->siblings[i].node;
}

const SiblingSorter *
sibling_order_begin(SiblingOrder *order, const int32 *node_of_row, const NodeIds *ids)
{
	MemoryContext caller = MemoryContextSwitchTo(order->context);
	const KeyLayout *id_layout = ids->by_key->keys.layout;
	int32 count = ids_count(ids);
	int32 nodes_with_rows = 0;

	order->own = new_zeroed_array(SortValues, count);
	for (int32 row = 0; row < key_column_rows(order->column); row++)
	{
		CHECK_FOR_INTERRUPTS();
		if (node_of_row[row] == NO_KEY)
			continue;
		nodes_with_rows += order->own[node_of_row[row]] == NULL;
		keep_first(order, &order->own[node_of_row[row]], key_at(&order->column->keys, row).words);
	}
	order->by_node = new_array(Sibling, count);
	for (int32 node = 0; node < count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		order->by_node[node] = make_sibling(order, node);
	}
	if (nodes_with_rows < count)
		order->first_below =
			memcpy(new_array(SortValues, count), order->own, count * sizeof(SortValues));

	order->ids = &ids->by_key->keys;
	order->has_integer_ids = id_layout->is_word && is_integer_type(id_layout->parts[0].type);
	reserve_array(order->siblings, order->sibling_capacity, 1);
	order->sorter = (SiblingSorter){sort_children, order};
	MemoryContextSwitchTo(caller);
	return &order->sorter;
}

void
sibling_order_end(SiblingOrder *order)
{
	key_column_free(order->column);
	MemoryContextDelete(order->context);
	pfree(order);
}
