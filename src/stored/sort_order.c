/*
 * Numbers the nodes in outline order, with gaps, so that a new or moved node changes few rows.
 *
 * The longest rising sequence among the stored numbers stays, and the other nodes are spread over
 * its gaps. Where a gap is full, a stretch around it is spread anew. A longer stretch must leave
 * wider gaps, so that long ones are rewritten seldom.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/quote.h"
#include "stored/node_match.h"
#include "stored/sort_order.h"

#define NO_NUMBER 0
#define WIDEST_GAP 1000000

/* All numbers are below this, so a tool that reads them as floats still tells them apart. */
#define NUMBER_LIMIT (INT64CONST(1) << 53)

typedef struct Numbering
{
	const Hierarchy *hierarchy;
	int64 *numbers;
	int32 count;
	MemoryContext row_context;
} Numbering;

static void
keep_stored_number(TupleTableSlot *row, void *argument)
{
	Numbering *numbering = argument;
	MemoryContext caller = MemoryContextSwitchTo(numbering->row_context);
	int32 node = stored_row_node(numbering->hierarchy, table_row_at(row, 0));
	int64 number = row->tts_isnull[1] ? NO_NUMBER : DatumGetInt64(row->tts_values[1]);

	if (node != NO_NODE && number > 0 && number < NUMBER_LIMIT)
		numbering->numbers[forest_rank(numbering->hierarchy->forest, node)] = number;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(numbering->row_context);
}

/* Returns how many of the `length` ends have a number below this one. Mostly all do. */
static int32
count_lower_ends(const int64 *numbers, const int32 *ends, int32 length, int64 number)
{
	int32 low = 0;

	if (length > 0 && numbers[ends[length - 1]] < number)
		return length;
	while (low < length)
	{
		int32 middle = low + (length - low) / 2;

		if (numbers[ends[middle]] < number)
			low = middle + 1;
		else
			length = middle;
	}
	return low;
}

/* Clears all the numbers that are not in one longest rising sequence. */
static void
keep_longest_rise(int64 *numbers, int32 count)
{
	int32 *ends = new_array(int32, count); /* the place with the lowest end, for each length */
	int32 *previous = new_array(int32, count);
	int32 longest = 0;
	int32 kept;

	for (int32 place = 0; place < count; place++)
	{
		int32 length;

		CHECK_FOR_INTERRUPTS();
		if (numbers[place] == NO_NUMBER)
			continue;
		length = count_lower_ends(numbers, ends, longest, numbers[place]);
		previous[place] = length > 0 ? ends[length - 1] : -1;
		ends[length] = place;
		longest = Max(longest, length + 1);
	}

	kept = longest > 0 ? ends[longest - 1] : -1;
	for (int32 place = count; place-- > 0;)
		if (place == kept)
			kept = previous[place];
		else
			numbers[place] = NO_NUMBER;
	pfree(ends);
	pfree(previous);
}

static int32
next_numbered(const Numbering *numbering, int32 place)
{
	while (place < numbering->count && numbering->numbers[place] == NO_NUMBER)
		place++;
	return place;
}

static int64
number_before(const Numbering *numbering, int32 place)
{
	return place > 0 ? numbering->numbers[place - 1] : 0;
}

/* The gap that the places from start to before end would have between their neighbours. */
static int64
even_gap(const Numbering *numbering, int32 start, int32 end)
{
	int64 above = end < numbering->count ? numbering->numbers[end] : NUMBER_LIMIT;

	return Min((above - number_before(numbering, start)) / (end - start + 1), WIDEST_GAP);
}

/* Numbers the places from this one up to the next that has a number, and returns that. */
static int32
fill_gap(const Numbering *numbering, int32 start)
{
	int32 end = next_numbered(numbering, start);
	int64 needed = 1;
	int64 gap;

	/* This ends, since all the nodes together have room for the widest gap. */
	while ((gap = even_gap(numbering, start, end)) < needed)
	{
		int32 length = end - start;

		start = Max(start - length, 0);
		end = next_numbered(numbering, Min((int64) end + length, numbering->count));
		needed = Min(end - start, WIDEST_GAP / 2);
	}
	for (int32 place = start; place < end; place++)
		numbering->numbers[place] = number_before(numbering, place) + gap;
	return end;
}

int64 *
sort_order_numbers(const Hierarchy *hierarchy, const StoredTable *table, int column)
{
	const char *name = ((OwnedColumn *) list_nth(table->columns, column))->name;
	int32 count = hierarchy->forest->count;
	Numbering numbering = {
		hierarchy, new_zeroed_array(int64, count), count,
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES)};

	query_read(psprintf("SELECT node_id, %s FROM ONLY %s", quote_identifier(name),
						quote_relation(table->relid)),
			   NULL, "reading the stored order", keep_stored_number, &numbering);
	MemoryContextDelete(numbering.row_context);

	keep_longest_rise(numbering.numbers, count);
	for (int32 place = 0; place < count; place++)
	{
		CHECK_FOR_INTERRUPTS();
		if (numbering.numbers[place] == NO_NUMBER)
			place = fill_gap(&numbering, place);
	}
	return numbering.numbers;
}
