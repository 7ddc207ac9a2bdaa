/*
 * Spreads the places that have no number over the gaps between those that have.
 *
 * Where a gap is full, a stretch around it is spread anew. A longer stretch must leave wider gaps,
 * so that long ones are rewritten seldom.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/memory.h"
#include "stored/gaps.h"

typedef struct Places
{
	int64 *numbers;
	int64 count;
	GapRule rule;
} Places;

static int64
next_numbered(const Places *places, int64 place)
{
	while (place < places->count && places->numbers[place] == NO_NUMBER)
		place++;
	return place;
}

static int64
number_before(const Places *places, int64 place)
{
	return place > 0 ? places->numbers[place - 1] : 0;
}

/* The gap that the places from start to before end would have between their neighbours. */
static int64
even_gap(const Places *places, int64 start, int64 end)
{
	int64 above = end < places->count ? places->numbers[end] : NUMBER_LIMIT;

	return (above - number_before(places, start)) / (end - start + 1);
}

/* Numbers the places from this one up to the next that has a number, and returns that. */
static int64
fill_gap(const Places *places, int64 start)
{
	int64 end = next_numbered(places, start);
	int64 gap = even_gap(places, start, end);
	int64 needed = 1;

	if (gap > 0)
		gap = Max(gap / places->rule.divisor, 1);

	/* This ends, since all the places together have room for the widest gap. */
	while (gap < needed)
	{
		int64 length = end - start;

		start = Max(start - length, 0);
		end = next_numbered(places, Min(end + length, places->count));
		needed = Min(end - start, places->rule.widest / 2);
		gap = even_gap(places, start, end);
	}
	gap = Min(gap, places->rule.widest);
	for (int64 place = start; place < end; place++)
		places->numbers[place] = number_before(places, place) + gap;
	return end;
}

void
gaps_fill(int64 *numbers, int64 count, GapRule rule)
{
	Places places = {numbers, count, rule};

	places.rule.widest = Min(rule.widest, NUMBER_LIMIT / (count + 1));
	for (int64 place = 0; place < count; place++)
	{
		CHECK_FOR_INTERRUPTS();
		if (numbers[place] == NO_NUMBER)
			place = fill_gap(&places, place);
	}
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

void
gaps_keep_rising(int64 *numbers, int32 count)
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
