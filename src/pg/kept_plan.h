/* Plans for fixed statements, which last as long as the session. */
#ifndef HIERROLL_PG_KEPT_PLAN_H
#define HIERROLL_PG_KEPT_PLAN_H

#include "executor/spi.h"

/*
 * Prepares the statement at its first use; SPI must be connected. The server plans it anew after
 * any change to what it names. One text must always come with parameters of the same types.
 */
extern SPIPlanPtr kept_plan(const char *sql, ParamListInfo params);

#endif
