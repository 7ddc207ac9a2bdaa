/* Where a snapshot cannot be trusted. */
#ifndef HIERROLL_PG_SNAPSHOT_H
#define HIERROLL_PG_SNAPSHOT_H

#include "nodes/pg_list.h"

/*
 * A table that was truncated, rewritten or built anew after the active snapshot was taken looks
 * empty under it. This raises a serialization error instead.
 */
extern void check_snapshot_covers(const List *relids);

/* Locks a table with its partitions, or a view with its tables, and returns them all. */
extern List *lock_for_reading(Oid relid);

#endif
