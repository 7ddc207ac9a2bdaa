/*
 * Tables for which SQL would do nothing but fetch or store rows. We may do that ourselves, without
 * the executor's cost for each row.
 */
#ifndef HIERROLL_PG_PLAIN_TABLE_H
#define HIERROLL_PG_PLAIN_TABLE_H

#include "pg/query.h"
#include "utils/rel.h"

/*
 * Whether it is an ordinary local table, on the whole of which the current user has all these
 * rights, and no rule or row-level policy takes part.
 */
extern bool table_is_plain(Relation table, AclMode rights);

/* The position in the table, from 0, of each of the first `count` columns, by its name. */
extern int *column_positions(Relation table, TupleDesc columns, int count);

typedef struct PlainReader PlainReader;

/*
 * Reads ONLY the table, under the active snapshot. Its rows have these columns, the last of which
 * stands for the ctid. Returns NULL unless the table is plain.
 */
extern PlainReader *plain_reader_begin(Oid relid, TupleDesc columns);

/* Gives all rows, as query_read does. */
extern void plain_reader_scan(PlainReader *reader, const char *phase, RowHandler handler,
							  void *argument);

/* Gives a row again that a scan has given. It lasts until the next call. */
extern TupleTableSlot *plain_reader_fetch(PlainReader *reader, ItemPointer row);

extern void plain_reader_end(PlainReader *reader);

#endif
