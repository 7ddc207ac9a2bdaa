/* What a stored hierarchy's tables cannot hold. */
#ifndef HIERROLL_STORED_SIZE_LIMITS_H
#define HIERROLL_STORED_SIZE_LIMITS_H

#include "forest/forest.h"
#include "stored/refresh_plan.h"

/* Refuses a hierarchy past hierroll.max_ancestors, having counted no more than that. */
extern void check_ancestor_count(const Forest *forest);

/* Calls `write`, which fills the table, and returns its result. If a value is too long, it says
 * what to do. */
extern uint64 explain_long_values(const StoredTable *table, uint64 (*write)(void *),
								  void *argument);

#endif
