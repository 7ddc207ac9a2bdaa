/* Indexes all the nodes, or some of them, by a key that several may share. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/buckets.h"
#include "forest/nodeset.h"
#include "hierarchy/link_index.h"

LinkIndex *
link_index_create(KeyColumn *link_to, const int32 *node_of_row)
{
	LinkIndex *index = palloc(sizeof(LinkIndex));
	int32 rows = key_column_rows(link_to);
	int32 *numbers = new_array(int32, rows);
	int32 key_count;
	Buckets rows_of_key;
	NodeSet lists;

	index->map = keymap_of(&link_to->keys, numbers);
	key_column_spread(link_to, numbers, NO_KEY);
	key_column_free(link_to);
	key_count = index->map->keys.count;
	for (int32 row = 0; row < rows; row++)
		if (node_of_row[row] == NO_KEY)
			numbers[row] = NO_KEY;
	rows_of_key = buckets_fill(key_count, numbers, 1, rows);

	nodeset_init(&lists);
	for (int32 key = 0; key < key_count; key++)
	{
		int32 *nodes = &rows_of_key.items[rows_of_key.start[key]];
		int32 count = rows_of_key.start[key + 1] - rows_of_key.start[key];

		CHECK_FOR_INTERRUPTS();
		for (int32 i = 0; i < count; i++)
			nodes[i] = node_of_row[nodes[i]];
		if (count > 1)
			count = sort_nodes(nodes, count);
		numbers[key] = count == 1 ? nodes[0] : LIST_CODE((int32) lists.count);
		if (count == 1)
			continue;
		nodeset_add(&lists, count);
		for (int32 i = 0; i < count; i++)
			nodeset_add(&lists, nodes[i]);
	}
	keymap_renumber(index->map, numbers);
	index->lists = lists.nodes;
	index->lists_length = lists.count;

	buckets_free(rows_of_key);
	pfree(numbers);
	return index;
}

LinkIndex *
link_index_within(const LinkIndex *index, const bool *marked)
{
	const KeyList *keys = &index->map->keys;
	int32 *found = new_array(int32, keys->count);
	KeyColumn *kept = key_column_create(keys->layout);
	NodeSet node_of_row;
	LinkIndex *within;

	nodeset_init(&node_of_row);
	keymap_lookup(index->map, keys, found);
	for (Size key = 0; key < keys->count; key++)
	{
		const int32 *nodes;

		CHECK_FOR_INTERRUPTS();
		for (int32 i = link_index_nodes(index, &found[key], &nodes); i > 0; i--, nodes++)
			if (marked[*nodes])
			{
				key_list_add(&kept->keys, key_at(keys, key));
				nodeset_add(&node_of_row, *nodes);
			}
	}
	pfree(found);
	within = link_index_create(kept, node_of_row.nodes);
	pfree(node_of_row.nodes);
	return within;
}

void
link_index_send(const LinkIndex *index, Spool *spool)
{
	keymap_send(index->map, spool);
	spool_write_array(spool, index->lists, index->lists_length, sizeof(int32));
}

LinkIndex *
link_index_receive(const KeyLayout *layout, Spool *spool)
{
	LinkIndex *index = palloc(sizeof(LinkIndex));

	index->map = keymap_receive(layout, spool);
	index->lists = spool_read_array(spool, &index->lists_length, sizeof(int32));
	return index;
}
