/* What a stored hierarchy's tables cannot hold. */
#ifndef HIERROLL_STORED_SIZE_LIMITS_H
#define HIERROLL_STORED_SIZE_LIMITS_H

#include "forest/forest.h"
#include "pg/query.h"
#include "stored/refresh_plan.h"

/* Refuses a hierarchy past hierroll.max_ancestors, having counted no more than that. */
extern void check_ancestor_count(const Forest *forest);

/* write_deferrable for a statement that fills the table. If a value is too long, it says what to
 * do. */
extern uint64 stored_table_write(const StoredTable *table, CmdType command, const char *sql,
								 const QueryInputs *inputs);

#endif
