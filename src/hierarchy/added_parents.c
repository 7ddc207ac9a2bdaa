/*
 * Finds the parents that have no row. In an edge table such a parent may have edges of its own,
 * which then count, and may name further parents. Edges that no node leads up to stay unused.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "hierarchy/added_parents.h"
#include "hierarchy/added_rows.h"
#include "hierarchy/root_mark.h"

/* All the ids and references are numbered together here, with the ids first. */
typedef struct ParentSearch
{
	KeyMap *keys;
	int32 *parent_of_row;
	Buckets rows_of_child;
	bool *is_node;
	int32 *nodes; /* in the order in which they were found */
	int32 count;
} ParentSearch;

static int32 *
number_rows(KeyMap *keys, const KeyColumn *column)
{
	int32 *numbers = new_array(int32, key_column_rows(column));

	keymap_intern(keys, &column->keys, numbers);
	key_column_spread(column, numbers, NO_KEY);
	return numbers;
}

static ParentSearch
search_begin(const EdgeSource *source)
{
	const KeyColumn *ids = source->ids->column;
	ParentSearch search = {keymap_create(source->parents->keys.layout)};
	int32 *child_of_row = number_rows(search.keys, ids);

	search.count = search.keys->keys.count;
	search.parent_of_row = number_rows(search.keys, source->parents);
	if (source->children != NULL)
	{
		pfree(child_of_row);
		child_of_row = number_rows(search.keys, source->children);
	}
	search.rows_of_child =
		buckets_fill(search.keys->keys.count, child_of_row, 1, key_column_rows(source->parents));
	pfree(child_of_row);

	search.is_node = new_zeroed_array(bool, search.keys->keys.count);
	search.nodes = new_array(int32, search.keys->keys.count);
	for (int32 node = 0; node < search.count; node++)
	{
		search.is_node[node] = true;
		search.nodes[node] = node;
	}
	return search;
}

void
add_missing_parents(const EdgeSource *source, KeyTable *nodes, const List *weights)
{
	const Shape *shape = source->ids->shape;
	ParentSearch search = search_begin(source);
	const KeyList *keys = &search.keys->keys;
	RootMarks *marks = root_marks_create(shape, keys->layout, keys->layout);
	AddedRows *rows = added_rows_begin(shape, nodes, weights, keys->layout);

	for (int32 i = 0; i < search.count; i++)
	{
		int32 child = search.nodes[i];

		CHECK_FOR_INTERRUPTS();
		for (int32 at = search.rows_of_child.start[child];
			 at < search.rows_of_child.start[child + 1]; at++)
		{
			int32 parent = search.parent_of_row[search.rows_of_child.items[at]];

			if (parent == NO_KEY || search.is_node[parent] ||
				is_root_mark(marks, key_at(keys, parent), key_at(keys, child)))
				continue;
			search.is_node[parent] = true;
			search.nodes[search.count++] = parent;
			added_rows_add(rows, key_at(keys, parent));
		}
	}
	root_marks_free(marks);
	keymap_free(search.keys);
	buckets_free(search.rows_of_child);
	pfree(search.parent_of_row);
	pfree(search.is_node);
	pfree(search.nodes);
}
