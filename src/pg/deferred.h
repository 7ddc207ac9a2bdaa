/*
 * Writes, from within role_switch, to a table on which users may have put deferred constraints.
 *
 * A deferred trigger fires at commit as the session's role, which is why a restricted operation may
 * not queue one. If that role is the one that was switched to, the write is not restricted, and the
 * checks wait. Otherwise they are made at the end of the write. So are users' constraint triggers
 * after SET ROLE, which may be undone before the commit.
 */
#ifndef HIERROLL_PG_DEFERRED_H
#define HIERROLL_PG_DEFERRED_H

#include "pg/query.h"

/* query_write, for a statement that runs that command on the table. */
extern uint64 write_deferrable(Oid relid, CmdType command, const char *sql,
							   const QueryInputs *inputs);

/* Whether the command could leave a check pending. */
extern bool has_deferrable_checks(Oid relid, CmdType command);

/* Whether write_deferrable would make such a check at once instead. */
extern bool deferrable_checks_are_immediate(Oid relid, CmdType command);

#endif
