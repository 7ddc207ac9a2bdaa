/*
 * What the catalogs say of the watched tables. Much can change a table's rows, or their meaning,
 * without firing a trigger, but all of it leaves a new version of some catalog row.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_WATCH_FINGERPRINT_H
#define HIERROLL_STORED_INCREMENTAL_WATCH_FINGERPRINT_H

#include "stored/incremental/watch/watch.h"

#define NOT_TRACKED_SINCE "changes could not be tracked after the last refresh"

/* A hash also covers what it is a hash of, so those of a baseline need no order and no names. */
typedef struct FingerprintItem
{
	uint64 hash;
	const char *reason; /* what a different hash means; a format that may have %s for the table */
	Oid relid;
	const Watch *watch;	  /* NULL if it is about one measure */
	int measure;		  /* then that one's place in the plan */
	bool is_lost_trigger; /* it has no hash, and always counts as different */
} FingerprintItem;

typedef struct WatchTrigger
{
	Oid trigger;
	const Watch *watch;
} WatchTrigger;

typedef struct Fingerprint
{
	/* This says why no change can be followed from here on. If it is set, the rest is partial. */
	const char *full_reason;

	/*
	 * The same for each of the plan's measures, or NULL. The rest leaves out such a measure, and a
	 * table that no other needs.
	 */
	const char **obstacles;
	bool follows_all; /* there is neither a full_reason nor an obstacle */

	List *items;	/* of FingerprintItem */
	List *triggers; /* of WatchTrigger, by OID; those of partitions too */
	List *origins;	/* the OIDs of those that are no clones, sorted */

	List *lost;			/* the watches that lack an intact trigger, which a refresh may put back */
	const char *damage; /* a clause about the first lost trigger that it would help to put back */
} Fingerprint;

/* Reads the latest catalogs, whatever the snapshot. Call it as the hierarchy's owner. */
extern Fingerprint *fingerprint_take(const RefreshPlan *plan, const List *watches);

/*
 * Returns NULL for a trigger that is not ours, or is left out. If it was ours, on a partition that
 * is gone, then either the fingerprint has changed or the partition came and went, and its rows
 * with it.
 */
extern const Watch *fingerprint_find_watch(const Fingerprint *fingerprint, Oid trigger);

#endif
