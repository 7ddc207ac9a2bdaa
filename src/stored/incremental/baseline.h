/* What a refresh leaves in the change log for the next one. */
#ifndef HIERROLL_STORED_INCREMENTAL_BASELINE_H
#define HIERROLL_STORED_INCREMENTAL_BASELINE_H

typedef struct Baseline
{
	int64 change_limit;		/* past this many changed rows, a scan is cheaper */
	uint64 unlogged_before; /* earlier transactions may have made changes that are still unseen */

	/* The fingerprint's hashes. There are none if the next refresh cannot be incremental. */
	int32 hash_count;
	uint64 *hashes;

	/* For each measure, the number of decimals in its stored sums. */
	int32 scale_count;
	int32 *scales;
} Baseline;

extern bytea *baseline_encode(const Baseline *baseline);

/* Returns NULL unless the data, which may be NULL itself, is a whole baseline in our format. */
extern Baseline *baseline_decode(const bytea *data);

#endif
