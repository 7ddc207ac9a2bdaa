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
typedef struct Climb
{
	KeyMap *keys;
	int32 *parent_of_row;
	Buckets rows_of_child;
	bool *is_node;
	int32 *nodes; /* in the order in which they were found */
	int32 count;
} Climb;

static int32 *
number_rows(KeyMap *keys, const KeyColumn *column)
{
	int32 *numbers = new_array(int32, key_column_rows(column));

	keymap_intern(keys, &column->keys, numbers);
	key_column_spread(column, numbers, NO_KEY);
	return numbers;
}

static Climb
climb_begin(const EdgeSource *source)
{
	const KeyColumn *ids = source->ids->column;
	Climb climb = {keymap_create(source->parents->keys.layout)};
	int32 *child_of_row = number_rows(climb.keys, ids);

	climb.count = climb.keys->keys.count;
	climb.parent_of_row = number_rows(climb.keys, source->parents);
	if (source->children != NULL)
	{
		pfree(child_of_row);
		child_of_row = number_rows(climb.keys, source->children);
	}
	climb.rows_of_child =
		buckets_fill(climb.keys->keys.count, child_of_row, 1, key_column_rows(source->parents));
	pfree(child_of_row);

	climb.is_node = new_zeroed_array(bool, climb.keys->keys.count);
	climb.nodes = new_array(int32, climb.keys->keys.count);
	for (int32 node = 0; node < climb.count; node++)
	{
		climb.is_node[node] = true;
		climb.nodes[node] = node;
	}
	return climb;
}

void
add_missing_parents(const EdgeSource *source, KeyTable *nodes, const List *weights)
{
	const Shape *shape = source->ids->shape;
	Climb climb = climb_begin(source);
	const KeyList *keys = &climb.keys->keys;
	RootMarks *marks = root_marks_create(shape, keys->layout, keys->layout);
	AddedRows *rows = added_rows_begin(shape, nodes, weights, keys->layout);

	for (int32 i = 0; i < climb.count; i++)
	{
		int32 child = climb.nodes[i];

		CHECK_FOR_INTERRUPTS();
		for (int32 at = climb.rows_of_child.start[child]; at < climb.rows_of_child.start[child + 1];
			 at++)
		{
			int32 parent = climb.parent_of_row[climb.rows_of_child.items[at]];

			if (parent == NO_KEY || climb.is_node[parent] ||
				is_root_mark(marks, key_at(keys, parent), key_at(keys, child)))
				continue;
			climb.is_node[parent] = true;
			climb.nodes[climb.count++] = parent;
			added_rows_add(rows, key_at(keys, parent));
		}
	}
	root_marks_free(marks);
	keymap_free(climb.keys);
	buckets_free(climb.rows_of_child);
	pfree(climb.parent_of_row);
	pfree(climb.is_node);
	pfree(climb.nodes);
}
