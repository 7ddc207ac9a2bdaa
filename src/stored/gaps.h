/* Numbers places in rising order, with gaps, so that a place can be added later at little cost. */
#ifndef HIERROLL_STORED_GAPS_H
#define HIERROLL_STORED_GAPS_H

#define NO_NUMBER 0

/* All numbers are below this, so a tool that reads them as floats still tells them apart. */
#define NUMBER_LIMIT (INT64CONST(1) << 53)

typedef struct GapRule
{
	int64 widest;

	/* New places take this fraction of an even spread, which leaves room for more after them. */
	int divisor;
} GapRule;

/* Clears all the numbers that are not in one longest rising sequence. */
extern void gaps_keep_rising(int64 *numbers, int32 count);

/* The numbers that are there must rise. It changes some of them only where a gap is full. */
extern void gaps_fill(int64 *numbers, int64 count, GapRule rule);

#endif
