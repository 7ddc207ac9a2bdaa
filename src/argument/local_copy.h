/*
 * Brings the rows of a Citus table to this server, where expressions on them need our settings.
 *
 * Citus evaluates expressions on its workers, in their own time zone. It can pass SET LOCAL on to
 * them, but for a SELECT it does so only inside an explicit transaction block.
 */
#ifndef HIERROLL_ARGUMENT_LOCAL_COPY_H
#define HIERROLL_ARGUMENT_LOCAL_COPY_H

#include "argument/argument.h"
#include "pg/rowstore.h"

typedef struct LocalCopy
{
	const Scope *scope; /* what to read: the given scope itself, unless its rows were copied */
	RowStore *rows;
} LocalCopy;

/* `select` is a select list over the scope, and `where` a whole clause or empty. */
extern bool needs_local_copy(const Scope *scope, const char *select, const char *where);

/* A copy has the columns that those two use, and at least the rows that pass. */
extern LocalCopy local_copy_begin(const Scope *scope, const char *select, const char *where);
extern void local_copy_end(LocalCopy copy);

#endif
