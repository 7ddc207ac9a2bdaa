/* Gives each point above a batch the sum of the junctions below it, eight junctions to a lookup. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/junction_batch.h"
#include "forest/reach.h"

#define SUBSETS 256

struct JunctionBatch
{
	Reach *reach;
	int count;
	int32 junctions[REACH_BATCH];
	int128 subset_sums[REACH_BATCH / 8][SUBSETS]; /* for each eight junctions, by their bits */
};

JunctionBatch *
junction_batch_create(Lineage *lineage)
{
	JunctionBatch *batch = palloc0(sizeof(JunctionBatch));

	batch->reach = reach_create(lineage);
	return batch;
}

void
junction_batch_add(JunctionBatch *batch, Cell *totals, int32 junction, int128 value)
{
	int128 *sums = batch->subset_sums[batch->count / 8];
	int bit = 1 << (batch->count % 8);

	for (int subset = 0; subset < bit; subset++)
		sums[bit + subset] = sums[subset] + value;

	/* The flush adds it on every route, the spanning one too. */
	totals[junction].integer -= value;
	batch->junctions[batch->count++] = junction;
	if (batch->count == REACH_BATCH)
		junction_batch_flush(batch, totals);
}

static inline int128
sum_below(const JunctionBatch *batch, const ReachPoint *point)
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
junction_batch_flush(JunctionBatch *batch, Cell *totals)
{
	int32 count;

	if (batch->count == 0)
		return;
	count = reach_find(batch->reach, batch->junctions, batch->count);
	for (int32 i = 0; i < count; i++)
	{
		const ReachPoint *point = &batch->reach->points[i];
		int128 sum = sum_below(batch, point);

		CHECK_FOR_INTERRUPTS();
		totals[point->node].integer += sum;
		if (point->above != NO_NODE)
			totals[point->above].integer -= sum;
	}
	batch->count = 0;
}
