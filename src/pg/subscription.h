/* Tables that logical replication has yet to fill. */
#ifndef HIERROLL_PG_SUBSCRIPTION_H
#define HIERROLL_PG_SUBSCRIPTION_H

#include "nodes/pg_list.h"

#include "pg/query.h"

/*
 * A table looks empty until a subscription's first copy of it commits, and is then out of step with
 * the others until it is ready. This raises an error if the active snapshot sees one of the tables,
 * or one that it is a partition of, before that point.
 */
extern void check_first_copies_done(const List *relids);

/* The same for the tables that a query reads. It is planned only if there may be a subscription. */
extern void check_query_first_copies_done(const char *sql, const QueryInputs *inputs);

#endif
