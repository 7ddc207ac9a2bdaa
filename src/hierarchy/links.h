/* Finds the nodes that fact rows are linked to, a batch of rows at a time. */
#ifndef HIERROLL_HIERARCHY_LINKS_H
#define HIERROLL_HIERARCHY_LINKS_H

#include "argument/measure.h"
#include "fold/fact.h"
#include "forest/nodeset.h"
#include "hierarchy/link_array.h"
#include "hierarchy/link_index.h"
#include "hierarchy/path_lookup.h"

#define FACT_BATCH 512

typedef struct Link
{
	const LinkIndex *index;
	int column;			/* where its parts start in a row */
	int integer_length; /* of a key that is one word and not in an array, else 0 */
	KeyList keys;		/* of the batch */
	bool present[FACT_BATCH];
	int32 found[FACT_BATCH];
	int packed_row; /* how far linker_pack_link has come, in the rows and in the keys */
	int packed_key;

	/* With an array, `found` is not used, and a row is present if it has any key. */
	LinkArray *array;
	Size starts[FACT_BATCH + 1]; /* of each row's keys */
	NodeSet found_by_key;

	/* Where the link is a path, `keys` has the values that it is made from. Else these are NULL. */
	const PathLink *path;
	PathLookup *path_lookup;
	bool has_levels; /* level columns or an array of them */
} Link;

typedef struct Linker
{
	int link_count;
	Link *links;
	NodeSet nodes;
	int batch_size; /* the rows that this batch can hold, which long arrays make fewer */
} Linker;

/* `indexes` has a LinkIndex for each of the measure's links. */
extern Linker *linker_create(const List *indexes, const Measure *measure);

extern Linker *linker_copy(const Linker *linker);

/* Whether the two find the same nodes in the same columns. */
extern bool linkers_are_alike(const Linker *a, const Linker *b);

/* Has the links' parts lie side by side in a row, from that column on. At first it is 0. */
extern void linker_place(Linker *linker, int column);

/* Sets the nodes of each row in the batch, which last until the next batch is begun. */
extern void linker_resolve(Linker *linker, Fact *facts, int count);

/* The links of a row of the batch, for messages. */
extern char *linker_row_text(const Linker *linker, int row);

/*
 * Packs the first link of a row that has one into numbers that can stand in place of its nodes. The
 * first is negative. Take the rows of a batch in order.
 */
extern void linker_pack_link(Linker *linker, int row, NodeSet *packed);
extern char *linker_packed_text(const Linker *linker, const NodeSet *packed);

/* `known` lists the indexes that have gone through the spool, so that each goes once. */
extern void linker_send(const Linker *linker, Spool *spool, List **known);
extern Linker *linker_receive(Spool *spool, List **known);

/* This is a part of linker_add_row. */
extern void linker_add_array(Linker *linker, Link *link, int row, const Datum *values,
							 const bool *nulls);

/* Whether a row of the batch has a link that is not NULL. */
static inline bool
linker_row_has_link(const Linker *linker, int row)
{
	const Link *link = linker->links;

	while (!link->present[row])
		if (++link == linker->links + linker->link_count)
			return false;
	return true;
}

/* Row 0 begins a batch. */
static inline void
linker_add_row(Linker *linker, int row, const Datum *values, const bool *nulls)
{
	Assert(row >= 0 && row < FACT_BATCH);
	for (Link *link = linker->links; link < linker->links + linker->link_count; link++)
	{
		if (row == 0)
			key_list_clear(&link->keys);
		if (link->integer_length > 0)
		{
			/* This does not branch, because a second link is NULL at random. */
			link->keys.entries[link->keys.count] =
				integer_word(values[link->column], link->integer_length);
			link->keys.count += link->present[row] = !nulls[link->column];
		}
		else if (link->has_levels)
			link->present[row] =
				memchr(nulls + link->column, 0, link->keys.layout->count) != NULL &&
				key_list_add_image(&link->keys, values + link->column, nulls + link->column);
		else if (link->array == NULL)
			link->present[row] =
				key_list_add_image(&link->keys, values + link->column, nulls + link->column);
		else
			linker_add_array(linker, link, row, values + link->column, nulls + link->column);
	}
}

#endif
