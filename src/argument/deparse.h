/* Writes an analyzed expression back as SQL. */
#ifndef HIERROLL_ARGUMENT_DEPARSE_H
#define HIERROLL_ARGUMENT_DEPARSE_H

#include "nodes/parsenodes.h"

/*
 * The one expression that the query selects from its one table, with that table under `alias`.
 * What the search_path does not find is qualified. The result can stand as an operand.
 */
extern char *deparse_target(const Query *query, const char *alias);

#endif
