/* Takes strong locks on users' tables so that their writers are not made a deadlock's victims. */
#ifndef HIERROLL_PG_LOCK_RETRY_H
#define HIERROLL_PG_LOCK_RETRY_H

#include "storage/lockdefs.h"

/*
 * Does the work in a subtransaction. If lock_without_waiting is refused a lock, this rolls the work
 * back, waits for that lock, and begins again. So the work must change nothing in memory that it
 * did not allocate. A deadlock over locks that the caller already held is raised here, before the
 * other side notices it. A nested call just does the work.
 */
extern void retry_until_locked(void (*work)(void *), void *argument);

/* Locks the relation at once, or raises an error. */
extern void lock_without_waiting(Oid relid, LOCKMODE mode);

#endif
