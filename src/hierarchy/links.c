/* Resolves batches of links to sorted sets of nodes. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "argument/keytype.h"
#include "argument/link_key.h"
#include "hierarchy/links.h"
#include "pg/strings.h"

/* A batch ends early once its arrays have given this many words of keys. */
#define MAX_BATCH_WORDS (16 * FACT_BATCH)

/* A message shows no more of an array's elements. */
#define MAX_SHOWN_ELEMENTS 5

static Linker *
allocate_linker(int link_count)
{
	Linker *linker = palloc(sizeof(Linker));

	linker->link_count = link_count;
	linker->links = new_zeroed_array(Link, link_count);
	linker->batch_size = FACT_BATCH;
	nodeset_init(&linker->nodes);
	return linker;
}

static void
init_link(Link *link, const LinkIndex *index, const KeyLayout *layout, int array_part,
		  const PathLink *path)
{
	link->index = index;
	link->path = path;
	if (path != NULL)
	{
		layout = path->values;
		link->path_lookup = path_lookup_create(path, index->map);
		link->has_levels = path->kind != PATH_STRING;
	}
	key_list_init(&link->keys, layout);
	reserve_array(link->keys.entries, link->keys.capacity, FACT_BATCH);
	if (array_part != NO_ARRAY)
	{
		link->array = link_array_create(layout, array_part);
		nodeset_init(&link->found_by_key);
	}
	else if (layout->is_word)
		link->integer_length = layout->parts[0].length;
}

static int
array_part_of(const Link *link)
{
	return link->array ? link->array->part : NO_ARRAY;
}

Linker *
linker_create(const List *indexes, const Measure *measure)
{
	Linker *linker = allocate_linker(list_length(indexes));

	for (int i = 0; i < linker->link_count; i++)
	{
		const List *link = list_nth(measure->links, i);
		const List *link_to = list_nth(measure->link_to, i);
		const PathForm *path = list_nth(measure->link_paths, i);
		const KeyLayout *layout = layout_for_keys(link_elements(link, link_to), false);

		init_link(&linker->links[i], list_nth(indexes, i), layout, link_array_part(link, link_to),
				  path ? path_link_create(path, layout) : NULL);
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
	Linker *copy = allocate_linker(linker->link_count);

	for (int i = 0; i < linker->link_count; i++)
	{
		const Link *link = &linker->links[i];

		init_link(&copy->links[i], link->index, link->keys.layout, array_part_of(link), link->path);
	}
	linker_place(copy, 0);
	return copy;
}

static bool
links_are_alike(const Link *a, const Link *b)
{
	if (a->index != b->index || a->keys.layout->count != b->keys.layout->count ||
		array_part_of(a) != array_part_of(b))
		return false;
	if (a->path == NULL || b->path == NULL)
		return a->path == b->path;
	return a->path->kind == b->path->kind && strcmp(a->path->separator, b->path->separator) == 0;
}

bool
linkers_are_alike(const Linker *a, const Linker *b)
{
	bool are_alike = a->link_count == b->link_count;

	for (int i = 0; are_alike && i < a->link_count; i++)
		are_alike = links_are_alike(&a->links[i], &b->links[i]);
	return are_alike;
}

void
linker_add_array(Linker *linker, Link *link, int row, const Datum *values, const bool *nulls)
{
	link_array_add_keys(link->array, &link->keys, values, nulls);
	link->starts[row + 1] = link->keys.count;
	link->present[row] = link->keys.count > link->starts[row];
	if (link->keys.count + link->keys.image_words > MAX_BATCH_WORDS)
		linker->batch_size = row + 1;
}

static void
look_up_keys(const Link *link, int32 *found)
{
	if (link->path != NULL)
		path_lookup(link->path_lookup, &link->keys, found);
	else
		keymap_lookup(link->index->map, &link->keys, found);
}

/* Leaves what each key gives in link->found_by_key, with room to read two beyond the last. */
static void
look_up_elements(Link *link)
{
	NodeSet *found = &link->found_by_key;

	reserve_array(found->nodes, found->capacity, link->keys.count + 2);
	look_up_keys(link, found->nodes);
	found->nodes[link->keys.count] = found->nodes[link->keys.count + 1] = NO_KEY;
}

/* Leaves what each row's key gives in link->found. A row without one gets all bits set: NO_KEY. */
static void
look_up(Link *link, int count)
{
	int keys = link->keys.count;

	link->packed_row = link->packed_key = 0;
	look_up_keys(link, link->found);
	for (int row = count - 1; keys <= row; row--)
	{
		keys -= link->present[row];
		link->found[row] = link->found[keys] | (link->present[row] - 1);
	}
}

/* Either node may be NO_KEY. No branch here depends on the data. */
static inline void
set_pair(Fact *fact, int32 *pair, int32 first, int32 second)
{
	int32 low = Min(first, second);
	int32 high = Max(first, second);
	int both = (low != NO_KEY) & (low != high);

	pair[0] = low;
	pair[1] = high;
	fact->nodes = pair + 1 - both;
	fact->node_count = both + (high != NO_KEY);
}

/* Resolves two links of at most one node each. */
static void
resolve_pairs(Linker *linker, Fact *facts, int count)
{
	reserve_array(linker->nodes.nodes, linker->nodes.capacity, 2 * FACT_BATCH);
	for (int row = 0; row < count; row++)
		set_pair(&facts[row], &linker->nodes.nodes[2 * row], linker->links[0].found[row],
				 linker->links[1].found[row]);
}

/* Resolves one array whose elements have at most one node each. Long ones are sorted in place. */
static void
resolve_array(Linker *linker, Fact *facts, int count)
{
	const Link *link = linker->links;

	reserve_array(linker->nodes.nodes, linker->nodes.capacity, 2 * FACT_BATCH);
	for (int row = 0; row < count; row++)
	{
		int32 *found = link->found_by_key.nodes + link->starts[row];
		Size keys = link->starts[row + 1] - link->starts[row];
		Size kept = 0;

		if (keys <= 2)
		{
			set_pair(&facts[row], &linker->nodes.nodes[2 * row], found[0] | -(keys < 1),
					 found[1] | -(keys < 2));
			continue;
		}
		for (Size i = 0; i < keys; i++)
			if (found[i] != NO_KEY)
				found[kept++] = found[i];
		facts[row].nodes = found;
		facts[row].node_count = sort_nodes(found, kept);
	}
}

static inline void
add_found(NodeSet *all, const Link *link, const int32 *found)
{
	const int32 *nodes;

	for (int32 i = link_index_nodes(link->index, found, &nodes); i > 0; i--)
		nodeset_add(all, *nodes++);
}

static void
add_found_elements(NodeSet *all, const Link *link, int row)
{
	int32 *found = link->found_by_key.nodes;

	for (Size key = link->starts[row]; key < link->starts[row + 1]; key++)
	{
		CHECK_FOR_INTERRUPTS();
		add_found(all, link, &found[key]);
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
			if (link->array == NULL)
				add_found(all, link, &link->found[row]);
			else
				add_found_elements(all, link, row);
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
	Link *links = linker->links;
	bool has_arrays = false;
	bool has_lists = false;

	Assert(count <= FACT_BATCH);
	linker->batch_size = FACT_BATCH;
	for (Link *link = links; link < links + linker->link_count; link++)
	{
		if (link->array == NULL)
			look_up(link, count);
		else
			look_up_elements(link);
		has_arrays |= link->array != NULL;
		has_lists |= link->index->lists_length > 0;
	}

	if (linker->link_count == 1 && !has_arrays)
		for (int row = 0; row < count; row++)
			facts[row].node_count =
				link_index_nodes(links->index, &links->found[row], &facts[row].nodes);
	else if (linker->link_count == 1 && !has_lists)
		resolve_array(linker, facts, count);
	else if (linker->link_count == 2 && !has_arrays && !has_lists)
		resolve_pairs(linker, facts, count);
	else
		resolve_sets(linker, facts, count);
}

static char *
quoted_key(const Link *link, Key key)
{
	const text *path = link->has_levels ? path_lookup_text(link->path_lookup, key) : NULL;

	return psprintf("\"%s\"", text_to_cstring(path ? path : key_to_text(link->keys.layout, key)));
}

static List *
quoted_keys(const Link *link, int row)
{
	List *texts = NIL;
	Size first = 0;
	Size count = link->present[row];

	if (link->array != NULL)
	{
		first = link->starts[row];
		count = link->starts[row + 1] - first;
	}
	else
		for (int earlier = 0; earlier < row; earlier++)
			first += link->present[earlier];
	for (Size i = 0; i < Min(count, MAX_SHOWN_ELEMENTS); i++)
		texts = lappend(texts, quoted_key(link, key_at(&link->keys, first + i)));
	if (count > MAX_SHOWN_ELEMENTS)
		llast(texts) =
			psprintf("%s and %zu more", (char *) llast(texts), count - MAX_SHOWN_ELEMENTS);
	return texts;
}

char *
linker_row_text(const Linker *linker, int row)
{
	List *texts = NIL;

	for (const Link *link = linker->links; link < linker->links + linker->link_count; link++)
		texts = list_concat(texts, quoted_keys(link, row));
	return join_strings(texts, ", ");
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
	if (link->array != NULL)
		link->packed_key = link->starts[row];
	else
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
		int array_part = array_part_of(link);
		int place = 0;

		while (place < list_length(*known) && list_nth(*known, place) != link->index)
			place++;
		layout_send(link->path ? link->index->map->keys.layout : link->keys.layout, spool);
		path_link_send(link->path, spool);
		spool_write(spool, &array_part, sizeof(int));
		spool_write(spool, &place, sizeof(int));
		if (place < list_length(*known))
			continue;
		*known = lappend(*known, unconstify(LinkIndex *, link->index));
		link_index_send(link->index, spool);
	}
}

Linker *
linker_receive(Spool *spool, List **known)
{
	Linker *linker;
	int count;

	spool_read(spool, &count, sizeof(int));
	linker = allocate_linker(count);
	for (Link *link = linker->links; link < linker->links + count; link++)
	{
		const KeyLayout *layout = layout_receive(spool);
		const PathLink *path = path_link_receive(spool, layout);
		int array_part;
		int place;

		spool_read(spool, &array_part, sizeof(int));
		spool_read(spool, &place, sizeof(int));
		if (place == list_length(*known))
			*known = lappend(*known, link_index_receive(layout, spool));
		init_link(link, list_nth(*known, place), layout, array_part, path);
	}
	linker_place(linker, 0);
	return linker;
}
