/* Gives a linker many rows at once. */
#ifndef HIERROLL_HIERARCHY_LINK_ROWS_H
#define HIERROLL_HIERARCHY_LINK_ROWS_H

#include "hierarchy/links.h"
#include "pg/row_batch.h"

static inline bool
linker_has_only_integers(const Linker *linker)
{
	for (const Link *link = linker->links; link < linker->links + linker->link_count; link++)
		if (link->integer_length == 0)
			return false;
	return true;
}

/* This does not branch, because a second link is NULL at random. */
static inline void
link_add_integers(Link *link, int first, const RowBatch *rows, int count)
{
	const Datum *value = rows->values + link->column;
	const bool *is_null = rows->nulls + link->column;
	uint64 *entries = link->keys.entries;
	Size keys = first > 0 ? link->keys.count : 0;
	Size width = rows->width;
	int length = link->integer_length;

	for (int row = first; row < first + count; row++, value += width, is_null += width)
	{
		entries[keys] = integer_word(*value, length);
		keys += link->present[row] = !*is_null;
	}
	link->keys.count = keys;
}

/* Adds rows as those from `first` on, until the linker's batch is full. Returns how many. */
static inline int
linker_add_rows(Linker *linker, int first, const RowBatch *rows)
{
	int count = 0;

	if (linker_has_only_integers(linker))
	{
		count = Min(rows->count, linker->batch_size - first);
		for (Link *link = linker->links; link < linker->links + linker->link_count; link++)
			link_add_integers(link, first, rows, count);
		return count;
	}
	for (; count < rows->count && first + count < linker->batch_size; count++)
		linker_add_row(linker, first + count, batch_values(rows, count), batch_nulls(rows, count));
	return count;
}

#endif
