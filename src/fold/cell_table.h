/*
 * A cell for each node, or for each pair of node and group that anything was posted to.
 *
 * Postings wait in a queue so that their cells can be fetched together. When all are in, the book
 * is opened at one group after another, and then looks the same with groups as without.
 */
#ifndef HIERROLL_FOLD_CELL_TABLE_H
#define HIERROLL_FOLD_CELL_TABLE_H

#include "nodes/pg_list.h"

#include "fold/cell.h"
#include "fold/slice.h"
#include "forest/keymap.h"

#define BOOK_QUEUE 512

typedef struct Posting
{
	Cell value;
	int32 node;
	int32 group;
} Posting;

typedef struct Book
{
	CellKind kind;
	bool grouped;
	int32 node_count;
	Cell *by_node; /* of the open group; NULL until something is there */

	KeyMap *pairs; /* NULL until something is posted to a group */
	Cell *by_pair;
	Size pair_capacity;
	KeyList wanted_pairs;
	Buckets pairs_of_group;

	int queued;
	Posting queue[BOOK_QUEUE];
} Book;

typedef void (*PostingHandler)(const Posting *posting, void *argument);

/* Adds the new book to the list. */
extern Book *book_create(CellKind kind, const Forest *forest, bool grouped, List **books);
extern void book_flush(Book *book);

/* Multiplies every cell of an integer book. */
extern void book_multiply(Book *book, int128 factor);

extern void book_end_postings(Book *book, int32 group_count);
extern void book_open_group(Book *book, int32 group, Slice *slice);
extern void book_close_group(Book *book, const Slice *slice);

/* by_node, made if need be. */
extern Cell *book_cells(Book *book);

/* `groups` maps the sender's group numbers to ours. */
extern void book_send(Book *book, Spool *spool);
extern void book_receive(CellKind kind, Spool *spool, const int32 *groups, PostingHandler handler,
						 void *argument);

static inline void
book_post(Book *book, int32 group, int32 node, const Cell *value)
{
	book->queue[book->queued++] = (Posting){*value, node, group};

	/* A wide value is only borrowed. */
	if (book->queued == BOOK_QUEUE || cell_is_wide(book->kind, value))
		book_flush(book);
}

/* The same for an integer, which then stays in registers. */
static inline void
book_post_integer(Book *book, int32 group, int32 node, int128 value)
{
	Posting *posting = &book->queue[book->queued];

	posting->value.integer = value;
	posting->node = node;
	posting->group = group;
	if (++book->queued == BOOK_QUEUE)
		book_flush(book);
}

/* A node's cell in the open group. */
static inline const Cell *
book_cell(const Book *book, int32 node)
{
	static const Cell empty = {0};

	return book->by_node ? &book->by_node[node] : &empty;
}

#endif
