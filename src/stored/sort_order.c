/*
 * Numbers the nodes in outline order, with gaps, so that a new or moved node changes few rows. The
 * longest rising sequence among the stored numbers stays, and the other nodes go into its gaps.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/memory.h"
#include "stored/gaps.h"
#include "stored/sort_order.h"

static const GapRule sort_order_gaps = {.widest = 1000000, .divisor = 1};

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

void
sort_order_mend(const Forest *forest, int64 *numbers)
{
	int64 *by_rank = new_array(int64, forest->count);

	for (int32 node = 0; node < forest->count; node++)
		by_rank[forest_rank(forest, node)] = numbers[node];
	keep_longest_rise(by_rank, forest->count);
	gaps_fill(by_rank, forest->count, sort_order_gaps);
	for (int32 node = 0; node < forest->count; node++)
		numbers[node] = by_rank[forest_rank(forest, node)];
	pfree(by_rank);
}
