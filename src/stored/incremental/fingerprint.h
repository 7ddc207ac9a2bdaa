/*
 * What the catalogs say of the watched tables. Much can change a table's rows, or their meaning,
 * without firing a trigger, but all of it leaves a new version of some catalog row.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_FINGERPRINT_H
#define HIERROLL_STORED_INCREMENTAL_FINGERPRINT_H

#include "stored/incremental/watch.h"

typedef struct FingerprintItem
{
	uint64 hash;
	const char *reason; /* what a different hash means; a format with %s for the table */
	Oid relid;
} FingerprintItem;

typedef struct WatchTrigger
{
	Oid trigger;
	const Watch *watch;
} WatchTrigger;

typedef struct Fingerprint
{
	/* This says why changes cannot be followed from here on. If it is set, the rest is partial. */
	const char *full_reason;
	List *items;	/* of FingerprintItem */
	List *triggers; /* of WatchTrigger, by OID; those of partitions too */
	List *origins;	/* the OIDs of those that are no clones, sorted */

	/* The watches that lack an intact trigger, and the first table or partition on which one does.
	 */
	List *lost;
	Oid lost_on;
	bool lost_for_good; /* a refresh may not put them all back */
} Fingerprint;

/* Reads the latest catalogs, whatever the snapshot. Call it as the hierarchy's owner. */
extern Fingerprint *fingerprint_take(const List *watches);

/*
 * Returns NULL for a trigger that is not ours. If it was, on a partition that is gone, then either
 * the fingerprint has changed or the partition came and went, and its rows with it.
 */
extern const Watch *fingerprint_find_watch(const Fingerprint *fingerprint, Oid trigger);

/* Says what has happened since the items had those hashes, or returns NULL if nothing has. */
extern const char *fingerprint_difference(const Fingerprint *now, const uint64 *hashes, int count);

#endif
