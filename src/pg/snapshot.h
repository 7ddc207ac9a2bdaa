/* Where a snapshot cannot be trusted. */
#ifndef HIERROLL_PG_SNAPSHOT_H
#define HIERROLL_PG_SNAPSHOT_H

#include "nodes/pg_list.h"
#include "utils/snapshot.h"

/*
 * A table that was truncated, rewritten or built anew after the active snapshot was taken looks
 * empty under it. This raises a serialization error instead. It also calls
 * check_first_copies_done.
 */
extern void check_snapshot_covers(const List *relids);

/*
 * Calls `work` for tables that are locked already, with their partitions. It does so under a new
 * snapshot, or under `older` with this transaction's writes since. If that does not cover the
 * tables, the result is false, and nothing is done.
 *
 * No lock that we could take keeps a partition from being attached and lets writers go on. One that
 * comes after the snapshot is right to look empty, and so passes check_snapshot_covers. If it has
 * rows under the snapshot, they were not its parent's then: the result is false, and the work must
 * be done again.
 */
extern bool under_snapshot(Snapshot older, const List *locked, void (*work)(void *),
						   void *argument);

/* Has the active snapshot see this transaction's writes, but nothing more of anybody else's. */
extern void snapshot_see_own_writes(void);

/* Locks a table with its partitions, or a view with its tables, and returns them all. */
extern List *lock_for_reading(Oid relid);

#endif
