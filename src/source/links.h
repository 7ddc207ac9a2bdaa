/* Finds the nodes that fact rows are linked to, a batch of rows at a time. */
#ifndef HIERROLL_LINKS_H
#define HIERROLL_LINKS_H

#include "fold/fact.h"
#include "forest/keymap.h"
#include "source/table.h"

#define FACT_BATCH 256

/* The nodes by one link_to. */
typedef struct LinkIndex
{
	KeyMap *map;  /* gives a node or, below NO_KEY, the place of a list in `lists` */
	int32 *lists; /* each a count and then that many nodes, for keys that several nodes have */
	Size lists_length;
} LinkIndex;

typedef struct Link
{
	const LinkIndex *index;
	KeyList keys; /* of the batch */
	bool present[FACT_BATCH];
	int32 found[FACT_BATCH];
} Link;

typedef struct Linker
{
	int link_count;
	Link *links;
	NodeSet nodes;
} Linker;

/* `node_of_row` has the forest's numbers. Frees the column. */
extern LinkIndex *link_index_create(KeyColumn *link_to, const int32 *node_of_row);

/* Two equally long lists: of LinkIndex, and of the layouts that the links' values have. */
extern Linker *linker_create(const List *indexes, const List *layouts);

/* Sets the nodes of each row in the batch, which last until the next batch is begun. */
extern void linker_resolve(Linker *linker, Fact *facts, int count);

/* The links of a row of the batch, for messages. */
extern char *linker_row_text(const Linker *linker, int row);

/* `known` lists the indexes that have gone through the spool, so that each goes once. */
extern void linker_send(const Linker *linker, Spool *spool, List **known);
extern Linker *linker_receive(Spool *spool, List **known);

/* Takes every part of every link. Row 0 begins a batch. */
static inline void
linker_add_row(Linker *linker, int row, const Datum *values, const bool *nulls)
{
	for (Link *link = linker->links; link < linker->links + linker->link_count; link++)
	{
		if (row == 0)
			key_list_clear(&link->keys);
		link->present[row] = key_list_add_values(&link->keys, values, nulls);
		values += link->keys.layout->count;
		nulls += link->keys.layout->count;
	}
}

#endif
