/* The foreign tables that a query reads, and whether they have rows. */
#ifndef HIERROLL_PG_FOREIGN_TABLE_H
#define HIERROLL_PG_FOREIGN_TABLE_H

#include "nodes/pg_list.h"

typedef struct ForeignRead
{
	Oid relid;
	Oid user; /* whose user mapping it is read by: behind a view, the view's owner */
} ForeignRead;

/* Returns a ForeignRead for each table that the SELECT would ask. Pruned partitions are not. */
extern List *foreign_reads(const char *sql);

/*
 * Asks for one row, as the query would and so in the same remote transaction. It needs no rights
 * on the table, since the query may reach that through a view or a parent.
 */
extern bool foreign_table_has_rows(const ForeignRead *read);

#endif
