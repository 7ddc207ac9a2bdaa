/* What a refresh leaves in the change log for the next one. */
#ifndef HIERROLL_STORED_INCREMENTAL_LOG_BASELINE_H
#define HIERROLL_STORED_INCREMENTAL_LOG_BASELINE_H

/* Transactions that may have made changes which are not in the log, and which are still unseen. */
typedef struct UnloggedWriters
{
	uint64 before; /* they are earlier than this one; 0 if there are none */
	Oid table;	   /* the only one to which they may have done so, or InvalidOid for any */
} UnloggedWriters;

typedef struct Baseline
{
	int64 change_limit; /* past this many changed rows in a table, a scan is cheaper */
	UnloggedWriters unlogged;
	bool follows_all; /* no measure had to be left out of the fingerprint */

	/* The fingerprint's hashes, sorted. There are none if the next refresh must be full. */
	int32 hash_count;
	uint64 *hashes;

	/* For each measure, its key and the number of decimals in its stored sums. */
	int32 measure_count;
	uint64 *keys;
	int32 *scales;
} Baseline;

extern uint64 baseline_measure_key(const char *type);

/* Returns the measure's place in the baseline, or -1. */
extern int baseline_find_measure(const Baseline *baseline, const char *type);

extern void baseline_sort_hashes(Baseline *baseline);
extern bool baseline_has_hash(const Baseline *baseline, uint64 hash);

extern bytea *baseline_encode(const Baseline *baseline);

/* Returns NULL unless the data, which may be NULL itself, is a whole baseline in our format. */
extern Baseline *baseline_decode(const bytea *data);

#endif
