/* Indexes the nodes by a link_to, and resolves batches of links to sorted sets of nodes. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "argument/keytype.h"
#include "forest/buckets.h"
#include "hierarchy/links.h"

/* Turns a list's place into a number below NO_KEY, and back. */
#define LIST_CODE(n) (NO_KEY - 1 - (n))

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

Linker *
linker_create(const List *indexes, const List *layouts)
{
	Linker *linker = palloc(sizeof(Linker));

	linker->link_count = list_length(indexes);
	linker->links = new_array(Link, linker->link_count);
	nodeset_init(&linker->nodes);
	for (int i = 0; i < linker->link_count; i++)
	{
		Link *link = &linker->links[i];
		const KeyLayout *layout = list_nth(layouts, i);

		link->index = list_nth(indexes, i);
		link->integer_length = layout->is_word ? layout->parts[0].length : 0;
		key_list_init(&link->keys, layout);
		reserve_array(link->keys.entries, link->keys.capacity, FACT_BATCH);
	}
	linker_place(linker, 0);
	return linker;
}

void
linker_place(Linker *linker, int column)
{
	for (Link *link = linker->links; link < linker->links + linker->link_count; link++)
	{
		link->column = column;
		column += link->keys.layout->count;
	}
}

Linker *
linker_copy(const Linker *linker)
{
	List *indexes = NIL;
	List *layouts = NIL;

	for (const Link *link = linker->links; link < linker->links + linker->link_count; link++)
	{
		indexes = lappend(indexes, unconstify(LinkIndex *, link->index));
		layouts = lappend(layouts, unconstify(KeyLayout *, link->keys.layout));
	}
	return linker_create(indexes, layouts);
}

/* Leaves what each row's key gives in link->found. A row without one gets all bits set: NO_KEY. */
static void
look_up(Link *link, int count)
{
	int keys = link->keys.count;

	link->packed_row = link->packed_key = 0;
	keymap_lookup(link->index->map, &link->keys, link->found);
	for (int row = count - 1; keys <= row; row--)
	{
		keys -= link->present[row];
		link->found[row] = link->found[keys] | (link->present[row] - 1);
	}
}

static inline int32
nodes_found(const Link *link, int row, const int32 **nodes)
{
	const int32 *list;

	*nodes = &link->found[row];
	if (likely(link->found[row] >= NO_KEY))
		return link->found[row] != NO_KEY;
	list = &link->index->lists[LIST_CODE(link->found[row])];
	*nodes = list + 1;
	return list[0];
}

/* Resolves two links of at most one node each, without a branch that depends on the data. */
static void
resolve_pairs(Linker *linker, Fact *facts, int count)
{
	reserve_array(linker->nodes.nodes, linker->nodes.capacity, 2 * FACT_BATCH);
	for (int row = 0; row < count; row++)
	{
		int32 low = Min(linker->links[0].found[row], linker->links[1].found[row]);
		int32 high = Max(linker->links[0].found[row], linker->links[1].found[row]);
		int32 *pair = &linker->nodes.nodes[2 * row];
		int both = (low != NO_KEY) & (low != high);

		pair[0] = low;
		pair[1] = high;
		facts[row].nodes = pair + 1 - both;
		facts[row].node_count = both + (high != NO_KEY);
	}
}

static void
resolve_sets(Linker *linker, Fact *facts, int count)
{
	NodeSet *all = &linker->nodes;
	Size start = 0;

	all->count = 0;
	for (int row = 0; row < count; row++)
	{
		for (const Link *link = linker->links; link < linker->links + linker->link_count; link++)
		{
			const int32 *nodes;

			for (int32 i = nodes_found(link, row, &nodes); i > 0; i--)
				nodeset_add(all, *nodes++);
		}
		facts[row].node_count = sort_nodes(all->nodes + start, all->count - start);
		all->count = start += facts[row].node_count;
	}

	/* The array may move while it grows, so the facts point into it only now. */
	for (int row = count - 1; row >= 0; row--)
		facts[row].nodes = all->nodes + (start -= facts[row].node_count);
}

void
linker_resolve(Linker *linker, Fact *facts, int count)
{
	const Link *links = linker->links;

	Assert(count <= FACT_BATCH);
	for (int i = 0; i < linker->link_count; i++)
		look_up(&linker->links[i], count);

	if (linker->link_count == 1)
		for (int row = 0; row < count; row++)
			facts[row].node_count = nodes_found(links, row, &facts[row].nodes);
	else if (linker->link_count == 2 &&
			 links[0].index->lists_length + links[1].index->lists_length == 0)
		resolve_pairs(linker, facts, count);
	else
		resolve_sets(linker, facts, count);
}

static char *
quoted_key(const Link *link, Key key)
{
	return psprintf("\"%s\"", text_to_cstring(key_to_text(link->keys.layout, key)));
}

char *
linker_row_text(const Linker *linker, int row)
{
	StringInfoData text;

	initStringInfo(&text);
	for (const Link *link = linker->links; link < linker->links + linker->link_count; link++)
	{
		int key = 0;

		for (int earlier = 0; earlier < row; earlier++)
			key += link->present[earlier];
		if (link->present[row])
			appendStringInfo(&text, "%s%s", text.len > 0 ? ", " : "",
							 quoted_key(link, key_at(&link->keys, key)));
	}
	return text.data;
}

/* The first number tells which link it is, and is negative, unlike any node. The key follows. */
void
linker_pack_link(Linker *linker, int row, NodeSet *packed)
{
	Link *link = linker->links;
	int32 marker = -1;
	Key key;

	for (; !link->present[row]; link++)
		marker--;
	for (int earlier = link->packed_row; earlier < row; earlier++)
		link->packed_key += link->present[earlier];
	link->packed_row = row + 1;
	key = key_at(&link->keys, link->packed_key++);

	packed->count = 1 + key.length * sizeof(uint64) / sizeof(int32);
	reserve_array(packed->nodes, packed->capacity, packed->count);
	packed->nodes[0] = marker;
	if (key.length == 1)
		memcpy(packed->nodes + 1, key.words, sizeof(uint64)); /* which needs no call */
	else
		memcpy(packed->nodes + 1, key.words, key.length * sizeof(uint64));
}

char *
linker_packed_text(const Linker *linker, const NodeSet *packed)
{
	Size size = (packed->count - 1) * sizeof(int32);

	return quoted_key(&linker->links[-1 - packed->nodes[0]],
					  (Key){memcpy(palloc(size), packed->nodes + 1, size), size / sizeof(uint64)});
}

void
linker_send(const Linker *linker, Spool *spool, List **known)
{
	spool_write(spool, &linker->link_count, sizeof(int));
	for (const Link *link = linker->links; link < linker->links + linker->link_count; link++)
	{
		int place = 0;

		while (place < list_length(*known) && list_nth(*known, place) != link->index)
			place++;
		layout_send(link->keys.layout, spool);
		spool_write(spool, &place, sizeof(int));
		if (place < list_length(*known))
			continue;
		*known = lappend(*known, unconstify(LinkIndex *, link->index));
		keymap_send(link->index->map, spool);
		spool_write_array(spool, link->index->lists, link->index->lists_length, sizeof(int32));
	}
}

Linker *
linker_receive(Spool *spool, List **known)
{
	List *indexes = NIL;
	List *layouts = NIL;
	int count;

	spool_read(spool, &count, sizeof(int));
	while (count-- > 0)
	{
		int place;

		layouts = lappend(layouts, layout_receive(spool));
		spool_read(spool, &place, sizeof(int));
		if (place == list_length(*known))
		{
			LinkIndex *index = palloc(sizeof(LinkIndex));

			index->map = keymap_receive(llast(layouts), spool);
			index->lists = spool_read_array(spool, &index->lists_length, sizeof(int32));
			*known = lappend(*known, index);
		}
		indexes = lappend(indexes, list_nth(*known, place));
	}
	return linker_create(indexes, layouts);
}
