/* The functions, operators, casts and types that an expression's value can depend on. */
#ifndef HIERROLL_STORED_INCREMENTAL_WATCH_USED_DEFINITIONS_H
#define HIERROLL_STORED_INCREMENTAL_WATCH_USED_DEFINITIONS_H

#include "access/htup.h"
#include "nodes/pg_list.h"

typedef struct UsedDefinition
{
	Oid catalog;
	Oid oid;
	HeapTuple row; /* a copy */
} UsedDefinition;

/*
 * Returns a UsedDefinition for each function that the expressions call, for all that those use in
 * turn, and for the constraints of domains. It may have too many. It reads the latest catalogs,
 * whatever the snapshot, and the order stays the same while they do.
 */
extern List *used_definitions(List *expressions);

#endif
