/* Statements that take no parameters and give no rows. */
#ifndef HIERROLL_PG_DDL_H
#define HIERROLL_PG_DDL_H

#include "pg/query.h"

/* Takes a format and its arguments, which the caller must have quoted. */
#define run_ddl(...) query_write(psprintf(__VA_ARGS__), NULL, NULL, NULL)

#endif
