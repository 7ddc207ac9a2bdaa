/* Sorts node numbers, and drops the repeats. */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "forest/nodeset.h"

#define ST_SORT sort_int32
#define ST_ELEMENT_TYPE int32
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Fewer nodes than this are just compared. */
#define MIN_UNCOMPARED 32

#define MAX_FOR_RADIX 2048
#define RADIX_BITS 7
#define RADIX (1 << RADIX_BITS)

/* No branch here depends on the nodes, whereas a comparison is mispredicted half the time. */
static pg_noinline void
sort_by_radix(int32 *nodes, Size count, int32 highest)
{
	int32 spare[MAX_FOR_RADIX];
	int32 *from = nodes;
	int32 *to = spare;

	for (int shift = 0; shift < 32 && highest >> shift != 0; shift += RADIX_BITS)
	{
		uint32 starts[RADIX + 1] = {0};
		int32 *emptied = from;

		for (Size i = 0; i < count; i++)
			starts[(from[i] >> shift & (RADIX - 1)) + 1]++;
		for (int digit = 1; digit < RADIX; digit++)
			starts[digit] += starts[digit - 1];
		for (Size i = 0; i < count; i++)
			to[starts[from[i] >> shift & (RADIX - 1)]++] = from[i];
		from = to;
		to = emptied;
	}
	if (from != nodes)
		memcpy(nodes, from, count * sizeof(int32));
}

static Size
sort_by_bitmap(int32 *nodes, Size count, Size words)
{
	uint64 *bitmap = palloc0(words * sizeof(uint64));
	Size kept = 0;

	for (Size i = 0; i < count; i++)
		bitmap[nodes[i] / 64] |= UINT64CONST(1) << (nodes[i] % 64);
	for (Size word = 0; word < words; word++)
		for (uint64 bits = bitmap[word]; bits != 0; bits &= bits - 1)
			nodes[kept++] = 64 * word + pg_rightmost_one_pos64(bits);
	pfree(bitmap);
	return kept;
}

Size
sort_nodes(int32 *nodes, Size count)
{
	Size kept = 0;
	int32 highest = 0;

	if (count >= MIN_UNCOMPARED)
	{
		for (Size i = 0; i < count; i++)
		{
			Assert(nodes[i] >= 0);
			highest = Max(highest, nodes[i]);
		}

		/* Passing a few empty words costs less than sorting one node. */
		if (highest / 64 < 8 * count)
			return sort_by_bitmap(nodes, count, highest / 64 + 1);
	}
	if (count >= MIN_UNCOMPARED && count <= MAX_FOR_RADIX)
		sort_by_radix(nodes, count, highest);
	else
		sort_int32(nodes, count);
	for (Size i = 0; i < count; i++)
		if (kept == 0 || nodes[i] != nodes[kept - 1])
			nodes[kept++] = nodes[i];
	return kept;
}
