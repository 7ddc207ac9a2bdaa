/*
 * Numbers the nodes in outline order, with gaps, so that a new or moved node changes few rows. The
 * longest rising sequence among the stored numbers stays, and the other nodes go into its gaps.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "stored/gaps.h"
#include "stored/sort_order.h"

static const GapRule sort_order_gaps = {.widest = 1000000, .divisor = 1};

void
sort_order_mend(const Forest *forest, int64 *numbers)
{
	int64 *by_rank = new_array(int64, forest->count);

	for (int32 node = 0; node < forest->count; node++)
		by_rank[forest_rank(forest, node)] = numbers[node];
	gaps_keep_rising(by_rank, forest->count);
	gaps_fill(by_rank, forest->count, sort_order_gaps);
	for (int32 node = 0; node < forest->count; node++)
		numbers[node] = by_rank[forest_rank(forest, node)];
	pfree(by_rank);
}
