/* Gives each point above a batch the sum of the sets below it, eight sets to a lookup. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/cover_batch.h"
#include "forest/reach.h"

#define SUBSETS 256

struct CoverBatch
{
	Reach *reach;
	CellTable *total;
	int128 subset_sums[REACH_BATCH / 8][SUBSETS]; /* for each eight sets, by their bits */
};

CoverBatch *
cover_batch_create(Lineage *lineage, CellTable *total)
{
	CoverBatch *batch = palloc0(sizeof(CoverBatch));

	batch->reach = reach_create(lineage);
	batch->total = total;
	return batch;
}

void
cover_batch_add(CoverBatch *batch, const int32 *nodes, int32 count, int128 value)
{
	int128 *sums = batch->subset_sums[batch->reach->set_count / 8];
	int bit = 1 << (batch->reach->set_count % 8);

	for (int subset = 0; subset < bit; subset++)
		sums[bit + subset] = sums[subset] + value;
	if (!reach_add(batch->reach, nodes, count))
		cover_batch_flush(batch);
}

static inline int128
sum_below(const CoverBatch *batch, const ReachPoint *point)
{
	int128 sum = 0;

	for (int word = 0; word < REACH_WORDS; word++)
	{
		uint64 bits = point->below[word];

		for (int eight = 8 * word; bits != 0; eight++, bits >>= 8)
			sum += batch->subset_sums[eight][bits % SUBSETS];
	}
	return sum;
}

void
cover_batch_flush(CoverBatch *batch)
{
	Cell *totals;
	int32 count;

	if (batch->reach->set_count == 0)
		return;
	totals = cell_table_cells(batch->total);
	count = reach_find(batch->reach);
	for (int32 i = 0; i < count; i++)
	{
		const ReachPoint *point = &batch->reach->points[i];
		int128 sum = sum_below(batch, point);

		CHECK_FOR_INTERRUPTS();
		totals[point->node].integer += sum;
		if (point->above != NO_NODE)
			totals[point->above].integer -= sum;
	}
}
