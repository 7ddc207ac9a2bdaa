/* Numbers the distinct ids, and translates between ids and nodes. */
#include "postgres.h"

#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/keytype.h"
#include "hierarchy/ids.h"

#define LOOKAHEAD 16

static List *
shown_parts(const Shape *shape)
{
	return list_make1(unconstify(SqlExpr *, &shape->shown_id));
}

/* A string is shown as it is. Levels are shown as their key is, unless that ignores case. */
static void
select_path(NodeIds *ids, KeyTable *nodes, const KeyLayout *layout)
{
	const PathForm *form = ids->shape->path_form;
	const List *shown = shown_parts(ids->shape);
	const List *values = form->kind == PATH_STRING ? shown : form->parts;

	ids->column = key_column_create(layout);
	ids->path_values = key_table_add(nodes, values, layout_for_values(values));
	if (form->kind == PATH_STRING)
		ids->shown = ids->path_values;
	else if (!layout->bytewise)
		ids->shown = key_column_create(layout_for_values(shown));
}

NodeIds *
ids_select(const Shape *shape, KeyTable *nodes)
{
	NodeIds *ids = palloc0(sizeof(NodeIds));
	const KeyLayout *layout = layout_for_keys(shape->id, false);

	ids->context = CurrentMemoryContext;
	ids->shape = shape;
	ids->cast = text_cast_create(getBaseType(shape->shown_id.type));
	if (shape->id_is_path)
		select_path(ids, nodes, layout);
	else
	{
		ids->column = key_table_add(nodes, shape->id, layout);
		if (layout->count > 1 || !IsBinaryCoercible(shape->shown_id.type, layout->parts[0].type))
			ids->shown =
				key_table_add(nodes, shown_parts(shape), layout_for_values(shown_parts(shape)));
	}
	key_list_init(&ids->probe, ids->shown ? layout_for_keys(shown_parts(shape), false) : layout);
	return ids;
}

/* An id that is cast to be compared is evaluated twice, and may give NULL just once. */
static void
check_shown_ids(const NodeIds *ids)
{
	for (int32 node = 0; node < ids_count(ids); node++)
	{
		Datum id;
		bool is_null;

		key_decode(ids->shown->keys.layout,
				   key_at(&ids->shown->keys, ids_first_row(ids, node)).words, &id, &is_null);
		if (is_null)
			ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					errmsg("invalid argument \"id\": a node's id is null"),
					errhint("Give an expression that has one value for each row."));
	}
}

int32 *
ids_assign(NodeIds *ids)
{
	int32 rows = key_column_rows(ids->column);
	int32 *node_of_row = new_array(int32, rows);

	ids->by_key = keymap_of(&ids->column->keys, node_of_row);
	key_column_spread(ids->column, node_of_row, NO_KEY);
	key_column_free(ids->column);

	if (ids_count(ids) < rows)
	{
		ids->first_row = new_array(int32, ids_count(ids));
		for (int32 row = 0, next = 0; row < rows; row++)
			if (node_of_row[row] == next)
				ids->first_row[next++] = row;
	}
	if (ids->shown != NULL)
		check_shown_ids(ids);
	return node_of_row;
}

static inline const KeyList *
shown_keys(const NodeIds *ids)
{
	return ids->shown ? &ids->shown->keys : &ids->by_key->keys;
}

static inline Size
shown_place(const NodeIds *ids, int32 node)
{
	return ids->shown ? ids_first_row(ids, node) : node;
}

void
ids_renumber(NodeIds *ids, const int32 *renumbered, const int32 *read_as)
{
	const KeyList *shown = shown_keys(ids);
	KeyList *ordered = &ids->in_preorder;
	int32 count = ids_count(ids);

	keymap_renumber(ids->by_key, renumbered);
	key_list_init(ordered, shown->layout);
	reserve_array(ordered->entries, ordered->capacity, count);
	reserve_array(ordered->images, ordered->image_capacity, shown->image_words);
	for (int32 node = 0; node < count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		if (node + 2 * LOOKAHEAD < count)
		{
			prefetch(&shown->entries[shown_place(ids, read_as[node + 2 * LOOKAHEAD])]);
			if (!shown->layout->is_word)
				prefetch(key_at(shown, shown_place(ids, read_as[node + LOOKAHEAD])).words);
		}
		key_list_add(ordered, key_at(shown, shown_place(ids, read_as[node])));
	}
}

static void
index_shown_ids(NodeIds *ids)
{
	MemoryContext caller = MemoryContextSwitchTo(ids->context);
	int32 *numbers = new_array(int32, ids_count(ids));
	int32 *nodes = new_array(int32, ids_count(ids));
	KeyList shown;

	key_list_init(&shown, ids->probe.layout);
	for (int32 node = 0; node < ids_count(ids); node++)
	{
		Datum id = key_list_value(&ids->in_preorder, node);

		CHECK_FOR_INTERRUPTS();
		key_list_add_values(&shown, &id, &(bool){false});
	}
	ids->by_shown = keymap_of(&shown, numbers);
	for (int32 node = 0; node < ids_count(ids); node++)
		nodes[numbers[node]] = node;
	keymap_renumber(ids->by_shown, nodes);

	key_list_free(&shown);
	pfree(numbers);
	pfree(nodes);
	MemoryContextSwitchTo(caller);
}

int32
ids_find(NodeIds *ids, Datum id)
{
	int32 node;

	Assert(ids->in_preorder.count == ids_count(ids));
	if (ids->shown != NULL && ids->by_shown == NULL)
		index_shown_ids(ids);
	key_list_clear(&ids->probe);
	key_list_add_values(&ids->probe, &id, &(bool){false});
	keymap_lookup(ids->shown ? ids->by_shown : ids->by_key, &ids->probe, &node);
	return node;
}

char *
ids_text(const NodeIds *ids, int32 node)
{
	return text_to_cstring(
		cast_to_text(ids->cast, key_list_value(shown_keys(ids), shown_place(ids, node))));
}
