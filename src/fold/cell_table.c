#include "postgres.h"

#include "miscadmin.h"

#include "fold/cell_table.h"
#include "pg/compat.h"

#define LOOKAHEAD 32
#define POSTINGS_PER_PARCEL 16384

/* A pair's key is one word. */
typedef union Pair
{
	uint64 word;
	struct
	{
		int32 node;
		int32 group;
	} of;
} Pair;

Book *
book_create(CellKind kind, const Forest *forest, bool grouped, List **books)
{
	Book *book = palloc(sizeof(Book));

	memset(book, 0, offsetof(Book, queue));
	book->kind = kind;
	book->grouped = grouped;
	book->node_count = forest->count;
	*books = lappend(*books, book);
	return book;
}

Cell *
book_cells(Book *book)
{
	if (book->by_node == NULL)
		book->by_node = new_zeroed_array(Cell, book->node_count);
	return book->by_node;
}

static inline const Pair *
all_pairs(const Book *book)
{
	return (const Pair *) book->pairs->keys.entries;
}

/* The cells that postings go to, and how many there are. */
static Size
posted_cells(const Book *book, Cell **cells)
{
	*cells = book->grouped ? book->by_pair : book->by_node;
	if (*cells == NULL)
		return 0;
	return book->grouped ? book->pairs->keys.count : book->node_count;
}

static void
find_queued_pairs(Book *book, int32 *numbers)
{
	Size known;

	if (book->pairs == NULL)
	{
		book->pairs = keymap_create(&word_layout);
		key_list_init(&book->wanted_pairs, &word_layout);
	}
	key_list_clear(&book->wanted_pairs);
	for (int i = 0; i < book->queued; i++)
		key_list_add_word(&book->wanted_pairs,
						  (Pair){.of = {book->queue[i].node, book->queue[i].group}}.word);

	known = book->pairs->keys.count;
	keymap_intern(book->pairs, &book->wanted_pairs, numbers);
	reserve_array(book->by_pair, book->pair_capacity, book->pairs->keys.count);
	memset(book->by_pair + known, 0, (book->pairs->keys.count - known) * sizeof(Cell));
}

void
book_flush(Book *book)
{
	CellKind kind = book->kind;
	int count = book->queued;
	int32 numbers[BOOK_QUEUE];
	Cell *cells;

	if (count == 0)
		return;

	CHECK_FOR_INTERRUPTS();
	if (book->grouped)
		find_queued_pairs(book, numbers);
	else
		for (int i = 0; i < count; i++)
			numbers[i] = book->queue[i].node;

	cells = book->grouped ? book->by_pair : book_cells(book);
	for (int i = -LOOKAHEAD; i < count; i++)
	{
		if (i + LOOKAHEAD < count)
			prefetch(&cells[numbers[i + LOOKAHEAD]]);
		if (i >= 0)
			cell_add(kind, &cells[numbers[i]], &book->queue[i].value);
	}
	book->queued = 0;
}

void
book_multiply(Book *book, int128 factor)
{
	Cell *cells;
	Size count;

	book_flush(book);
	count = posted_cells(book, &cells);
	for (Size i = 0; i < count; i++)
		cells[i].integer *= factor;
}

void
book_end_postings(Book *book, int32 group_count)
{
	book_flush(book);
	if (book->pairs == NULL)
		return;
	keymap_drop_table(book->pairs);
	book->pairs_of_group = buckets_fill(group_count, &all_pairs(book)->of.group,
										sizeof(Pair) / sizeof(int32), book->pairs->keys.count);
}

void
book_open_group(Book *book, int32 group, Slice *slice)
{
	const int32 *numbers = book->pairs_of_group.items;
	Cell *cells;
	int32 end;

	if (book->pairs == NULL)
		return;
	cells = book_cells(book);
	end = book->pairs_of_group.start[group + 1];
	for (int32 i = book->pairs_of_group.start[group]; i < end; i++)
	{
		int32 node = all_pairs(book)[numbers[i]].of.node;

		CHECK_FOR_INTERRUPTS();
		if (i + 2 * LOOKAHEAD < end)
		{
			prefetch(&all_pairs(book)[numbers[i + 2 * LOOKAHEAD]]);
			prefetch(&book->by_pair[numbers[i + LOOKAHEAD]]);
			prefetch(&cells[all_pairs(book)[numbers[i + LOOKAHEAD]].of.node]);
		}
		cells[node] = book->by_pair[numbers[i]];
		slice_add(slice, node);
	}
}

void
book_close_group(Book *book, const Slice *slice)
{
	for (Size i = 0; book->by_node != NULL && i < slice->members.count; i++)
		cell_clear(book->kind, &book->by_node[slice->members.nodes[i]]);
}

/* Postings go in parcels, each followed by its wide values. An empty parcel ends the book. */
static void
send_parcel(const Book *book, Spool *spool, const Posting *parcel, Size count)
{
	spool_write_array(spool, parcel, count, sizeof(Posting));
	for (Size i = 0; i < count; i++)
		if (cell_is_wide(book->kind, &parcel[i].value))
			spool_write_array(spool, parcel[i].value.number.value.wide,
							  VARSIZE(parcel[i].value.number.value.wide), 1);
}

void
book_send(Book *book, Spool *spool)
{
	Posting *parcel = new_array(Posting, POSTINGS_PER_PARCEL);
	Size filled = 0;
	Cell *cells;
	Size count;

	book_flush(book);
	count = posted_cells(book, &cells);
	for (Size i = 0; i < count; i++)
	{
		if (book->grouped)
			parcel[filled++] =
				(Posting){cells[i], all_pairs(book)[i].of.node, all_pairs(book)[i].of.group};
		else if (!cell_is_empty(book->kind, &cells[i]))
			parcel[filled++] = (Posting){cells[i], i, 0};

		if (filled == POSTINGS_PER_PARCEL || (filled > 0 && i == count - 1))
		{
			send_parcel(book, spool, parcel, filled);
			filled = 0;
		}
	}
	send_parcel(book, spool, parcel, 0);
	pfree(parcel);
}

void
book_receive(CellKind kind, Spool *spool, const int32 *groups, PostingHandler handler,
			 void *argument)
{
	Posting *parcel;
	Size count;

	while ((parcel = spool_read_array(spool, &count, sizeof(Posting))) != NULL)
	{
		for (Posting *posting = parcel; posting < parcel + count; posting++)
		{
			bool wide = cell_is_wide(kind, &posting->value);

			if (groups != NULL)
				posting->group = groups[posting->group];
			if (wide)
				posting->value.number.value.wide = spool_read_array(spool, NULL, 1);
			handler(posting, argument);
			if (wide)
				pfree(posting->value.number.value.wide);
		}
		pfree(parcel);
	}
}
