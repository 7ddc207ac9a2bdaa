/* Item numbers sorted into buckets: the edges above each node, say, or the cells of each group. */
#ifndef HIERROLL_FOREST_BUCKETS_H
#define HIERROLL_FOREST_BUCKETS_H

typedef struct Buckets
{
	int32 *start; /* bucket b holds items[start[b] .. start[b + 1]), in rising order */
	int32 *items;
} Buckets;

/* Item i belongs in bucket_of[i * stride], or in none if that is negative. */
extern Buckets buckets_fill(int32 bucket_count, const int32 *bucket_of, int stride,
							int32 item_count);
extern void buckets_free(Buckets buckets);

#endif
