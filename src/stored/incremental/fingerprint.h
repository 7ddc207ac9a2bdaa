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
	const char *meaning; /* of a different hash; a format with %s for the table */
	Oid relid;
} FingerprintItem;

typedef struct WatchTrigger
{
	Oid trigger;
	const Watch *watch;
} WatchTrigger;

typedef struct Fingerprint
{
	const char
		*full_reason; /* why changes cannot be followed from here on; then the rest is partial */
	List *items;
	List *triggers; /* of WatchTrigger: those of partitions too */
} Fingerprint;

/* Reads the latest catalogs, whatever the snapshot. Call it as the hierarchy's owner. */
extern Fingerprint *fingerprint_take(const List *watches);

/* Says what has happened since the marks had those hashes, or returns NULL if nothing has. */
extern const char *fingerprint_difference(const Fingerprint *now, const uint64 *hashes, int count);

#endif
