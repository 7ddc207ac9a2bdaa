/* Fills buckets by a counting sort. */
#include "postgres.h"

#include "miscadmin.h"

#include "forest/buckets.h"
#include "pg/memory.h"

Buckets
buckets_fill(int32 bucket_count, const int32 *bucket_of, int stride, int32 item_count)
{
	int32 *start = new_zeroed_array(int32, bucket_count + 1);
	int32 *items;

	for (Size i = 0; i < item_count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		Assert(bucket_of[i * stride] < bucket_count);
		if (bucket_of[i * stride] >= 0)
			start[bucket_of[i * stride]]++;
	}
	for (int32 bucket = 0; bucket < bucket_count; bucket++)
		start[bucket + 1] += start[bucket];

	/* Each count is now its bucket's end, and moves to its start as the bucket fills. */
	items = new_array(int32, start[bucket_count]);
	for (Size i = item_count; i-- > 0;)
	{
		CHECK_FOR_INTERRUPTS();
		if (bucket_of[i * stride] >= 0)
			items[--start[bucket_of[i * stride]]] = i;
	}
	return (Buckets){start, items};
}

void
buckets_free(Buckets buckets)
{
	pfree(buckets.start);
	pfree(buckets.items);
}
