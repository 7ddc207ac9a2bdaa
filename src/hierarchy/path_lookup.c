/* Keeps a map from the values that facts have to the nodes that those stand for. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "argument/keytype.h"
#include "forest/path.h"
#include "hierarchy/path_lookup.h"
#include "hierarchy/path_writer.h"

/* Paths that match no node could fill the memory, so past this many more than nodes we forget. */
#define SPARE_PATHS 65536

struct PathLookup
{
	const PathLink *link;
	const KeyMap *nodes;
	PathWriter *writer;
	MemoryContext context;
	MemoryContext scratch;

	/* Most strings are spelled as their keys are, and need no map of their own. */
	bool tries_as_key;
	KeyList misses;

	KeyMap *seen;
	int32 *node_of_seen;
	Size seen_capacity;
	KeyList probe;
};

PathLink *
path_link_create(const PathForm *form, const KeyLayout *paths)
{
	PathLink *link = palloc(sizeof(PathLink));

	*link = (PathLink){form->kind, form->separator,
					   form->kind == PATH_STRING ? paths : layout_for_values(form->parts)};
	return link;
}

void
path_link_send(const PathLink *link, Spool *spool)
{
	spool_write_string(spool, link ? link->separator : NULL);
	if (link == NULL)
		return;
	spool_write(spool, &link->kind, sizeof(PathKind));
	if (link->kind != PATH_STRING)
		value_layout_send(link->values, spool);
}

PathLink *
path_link_receive(Spool *spool, const KeyLayout *paths)
{
	const char *separator = spool_read_array(spool, NULL, sizeof(char));
	PathLink *link;

	if (separator == NULL)
		return NULL;
	link = palloc(sizeof(PathLink));
	*link = (PathLink){.separator = separator, .values = paths};
	spool_read(spool, &link->kind, sizeof(PathKind));
	if (link->kind != PATH_STRING)
		link->values = value_layout_receive(spool);
	return link;
}

PathLookup *
path_lookup_create(const PathLink *link, const KeyMap *nodes)
{
	PathLookup *lookup = palloc(sizeof(PathLookup));

	*lookup = (PathLookup){
		link,
		nodes,
		path_writer_create(link->kind, link->separator, link->values),
		CurrentMemoryContext,
		AllocSetContextCreate(CurrentMemoryContext, "hierroll path", ALLOCSET_DEFAULT_SIZES),
		.tries_as_key = link->kind == PATH_STRING,
		.seen = keymap_create(link->values)};
	reserve_array(lookup->node_of_seen, lookup->seen_capacity, 1);
	key_list_init(&lookup->misses, link->values);
	key_list_init(&lookup->probe, nodes->keys.layout);
	return lookup;
}

/* Finds the nodes of the values that were seen from `first` on. */
static void
find_new_values(PathLookup *lookup, Size first)
{
	const KeyList *seen = &lookup->seen->keys;
	int32 *nodes;
	int32 *found = palloc((seen->count - first) * sizeof(int32));

	reserve_array(lookup->node_of_seen, lookup->seen_capacity, seen->count);
	nodes = lookup->node_of_seen;
	key_list_clear(&lookup->probe);
	for (Size i = first; i < seen->count; i++)
	{
		const text *path = path_write(lookup->writer, key_at(seen, i));

		if (path != NULL && lookup->link->kind == PATH_STRING)
			path = path_key(lookup->link->separator, path, NULL);
		nodes[i] = path ? lookup->probe.count : NO_KEY;
		key_list_add_values(&lookup->probe, &(Datum){PointerGetDatum(path)}, &(bool){path == NULL});
	}
	keymap_lookup(lookup->nodes, &lookup->probe, found);
	for (Size i = first; i < seen->count; i++)
		if (nodes[i] != NO_KEY)
			nodes[i] = found[nodes[i]];
}

static void
look_up_seen(PathLookup *lookup, const KeyList *values, int32 *found)
{
	Size known = lookup->seen->keys.count;

	keymap_intern(lookup->seen, values, found);
	if (lookup->seen->keys.count > known)
		find_new_values(lookup, known);
	for (Size i = 0; i < values->count; i++)
		found[i] = lookup->node_of_seen[found[i]];
}

static void
look_up_as_keys(PathLookup *lookup, const KeyList *values, int32 *found)
{
	int32 *again;
	Size respelled = 0;

	keymap_lookup(lookup->nodes, values, found);
	key_list_clear(&lookup->misses);
	for (Size i = 0; i < values->count; i++)
		if (found[i] == NO_KEY)
			key_list_add(&lookup->misses, key_at(values, i));
	if (lookup->misses.count == 0)
		return;

	again = palloc(lookup->misses.count * sizeof(int32));
	look_up_seen(lookup, &lookup->misses, again);
	for (Size i = 0; i < values->count; i++)
		if (found[i] == NO_KEY)
		{
			found[i] = *again++;
			respelled += found[i] != NO_KEY;
		}
	lookup->tries_as_key = 2 * respelled <= values->count;
}

void
path_lookup(PathLookup *lookup, const KeyList *values, int32 *found)
{
	MemoryContext caller = MemoryContextSwitchTo(lookup->context);

	if (lookup->seen->keys.count > lookup->nodes->size + SPARE_PATHS)
	{
		keymap_free(lookup->seen);
		lookup->seen = keymap_create(lookup->link->values);
	}
	MemoryContextSwitchTo(lookup->scratch);
	if (lookup->tries_as_key)
		look_up_as_keys(lookup, values, found);
	else
		look_up_seen(lookup, values, found);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(lookup->scratch);
}

const text *
path_lookup_text(const PathLookup *lookup, Key values)
{
	return path_write(lookup->writer, values);
}
