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

/* Fewer nodes than this are not worth a bitmap. */
#define MIN_FOR_BITMAP 128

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

	if (count >= MIN_FOR_BITMAP)
	{
		int32 highest = 0;

		for (Size i = 0; i < count; i++)
		{
			Assert(nodes[i] >= 0);
			highest = Max(highest, nodes[i]);
		}

		/* Passing a few empty words costs less than sorting one node. */
		if (highest / 64 < 8 * count)
			return sort_by_bitmap(nodes, count, highest / 64 + 1);
	}
	sort_int32(nodes, count);
	for (Size i = 0; i < count; i++)
		if (kept == 0 || nodes[i] != nodes[kept - 1])
			nodes[kept++] = nodes[i];
	return kept;
}
