/* Where a snapshot cannot be trusted. */
#ifndef HIERROLL_SNAPSHOT_H
#define HIERROLL_SNAPSHOT_H

#include "nodes/pg_list.h"

/*
 * A table that was truncated, rewritten or built anew after the active snapshot was taken looks
 * empty under it. This raises a serialization error instead. The relations must be locked.
 */
extern void check_snapshot_covers(const List *relids);

#endif
