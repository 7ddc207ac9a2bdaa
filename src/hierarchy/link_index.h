/* Finds the nodes by their value of one link_to. */
#ifndef HIERROLL_HIERARCHY_LINK_INDEX_H
#define HIERROLL_HIERARCHY_LINK_INDEX_H

#include "forest/keymap.h"
#include "hierarchy/key_table.h"

/* Turns a list's place into a number below NO_KEY, and back. */
#define LIST_CODE(n) (NO_KEY - 1 - (n))

typedef struct LinkIndex
{
	KeyMap *map;  /* gives a node or, below NO_KEY, the place of a list in `lists` */
	int32 *lists; /* each a count and then that many nodes, for keys that several nodes have */
	Size lists_length;
} LinkIndex;

/* `node_of_row` has the forest's numbers, or NO_KEY for a row that is no node. Frees the column. */
extern LinkIndex *link_index_create(KeyColumn *link_to, const int32 *node_of_row);

/* An index of just the nodes that are marked, and of their keys. */
extern LinkIndex *link_index_within(const LinkIndex *index, const bool *marked);

extern void link_index_send(const LinkIndex *index, Spool *spool);
extern LinkIndex *link_index_receive(const KeyLayout *layout, Spool *spool);

/* The nodes that the index's map has given a number for. They may point to that number. */
static inline int32
link_index_nodes(const LinkIndex *index, const int32 *found, const int32 **nodes)
{
	const int32 *list;

	*nodes = found;
	if (likely(*found >= NO_KEY))
		return *found != NO_KEY;
	list = &index->lists[LIST_CODE(*found)];
	*nodes = list + 1;
	return list[0];
}

#endif
