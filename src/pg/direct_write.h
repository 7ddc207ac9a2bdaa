/*
 * Inserts or updates rows of a plain table without a statement, much as COPY does. The table's
 * indexes and its NOT NULL and CHECK constraints take part, and replication sees each row.
 */
#ifndef HIERROLL_PG_DIRECT_WRITE_H
#define HIERROLL_PG_DIRECT_WRITE_H

#include "access/tupdesc.h"
#include "nodes/nodes.h"
#include "storage/itemptr.h"

typedef struct DirectWrite DirectWrite;

/*
 * Starts an INSERT or UPDATE of the first `count` of these columns. Returns NULL if a statement
 * would do more with each row than we do, as by a trigger or a default; or if it would be refused.
 */
extern DirectWrite *direct_write_begin(Oid relid, CmdType command, TupleDesc columns, int count);

extern void direct_insert(DirectWrite *write, const Datum *values, const bool *nulls);

/* The row must be one that a live snapshot sees. Returns false if it has been changed since. */
extern bool direct_update(DirectWrite *write, ItemPointer row, const Datum *values,
						  const bool *nulls);

/*
 * No SQL may touch the table before this. Returns whether the table has triggers that follow such
 * a statement, which the caller must then fire, by running one that writes no rows.
 */
extern bool direct_write_end(DirectWrite *write);

#endif
