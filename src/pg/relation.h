/* A table's keys, from the catalogs. Columns are lists of their names. */
#ifndef HIERROLL_PG_RELATION_H
#define HIERROLL_PG_RELATION_H

#include "nodes/pg_list.h"

typedef struct ForeignKey
{
	const char *name;
	Oid parent;
	List *columns;
	List *parent_columns;
	bool deferrable;
	bool initially_deferred;
	bool match_full;
} ForeignKey;

/* Its partitions' too. Narrowest first, then by name. Of two that say the same, one is listed. */
extern List *table_foreign_keys(Oid relid);

/* The table and all that its foreign keys lead to, going no further than any of `last`. */
extern List *tables_above(Oid relid, const List *last);

/* The sets of plain columns that an index keeps unique, apart from the primary key. */
extern List *table_unique_keys(Oid relid, List **primary_key);

extern bool columns_include(const List *columns, const List *some);
extern bool same_columns(const List *one, const List *other);

/* Quoted where need be, with commas between. */
extern char *column_list_text(const List *columns);

#endif
