/*
 * Reads a relation's columns, unique keys and foreign keys from the catalogs.
 *
 * A relation that is read stays locked against change until the transaction ends. A key lists its
 * columns by name, because a partition may number them otherwise than its table does.
 */
#ifndef HIERROLL_PG_RELATION_H
#define HIERROLL_PG_RELATION_H

#include "access/attnum.h"
#include "catalog/pg_constraint.h"
#include "nodes/pg_list.h"

typedef struct RelationColumn
{
	const char *name;
	AttrNumber number;
	Oid type; /* as declared, so it may be a domain */
	int32 typmod;
	Oid collation;
	bool not_null;	  /* by the column's own constraint */
	bool has_default; /* its own, or the expression of a generated column */
	bool is_generated;
	char identity; /* ATTRIBUTE_IDENTITY_ALWAYS, ATTRIBUTE_IDENTITY_BY_DEFAULT or 0 */
} RelationColumn;

typedef struct UniqueKey
{
	List *columns;
	bool is_primary;
	bool is_deferrable; /* the current transaction may see the key repeated */
	bool is_partial;	/* the index is invalid, or leaves out rows whose key is not NULL */
} UniqueKey;

typedef struct ForeignKey
{
	const char *name;
	Oid parent;
	List *columns;
	List *parent_columns;
	bool deferrable; /* SET CONSTRAINTS on this one name defers it for every row */
	bool initially_deferred;
	bool match_full;
	bool is_on_partition; /* only partitions declare it, so it may not hold for every row */
} ForeignKey;

/* Is it a table, view, materialized view or foreign table? */
extern bool relkind_is_table_or_view(char relkind);

/* Returns a list of RelationColumn, in order and without dropped columns. */
extern List *read_columns(Oid relid);

/* Returns NULL if the relation has no such column. System columns do not count. */
extern RelationColumn *read_column(Oid relid, const char *name);

/* Returns a UniqueKey for each unique index on plain columns. */
extern List *read_unique_keys(Oid relid);

/* Returns the columns of the primary key among these UniqueKeys, or NIL. */
extern List *primary_key_columns(const List *unique_keys);

/*
 * Can a join on these columns count on finding at most one row? That takes a key which is neither
 * partial nor deferrable, and a table without inheritance children, which no index covers.
 */
extern bool columns_are_unique(Oid relid, const List *columns);

/* Is it the first column of a valid index of that method which leaves out no row? */
extern bool column_leads_index(Oid relid, const char *column, Oid method);

/* False only for a table that has no rows, live or dead. */
extern bool relation_has_pages(Oid relid);

/*
 * Returns a list of ForeignKey, narrowest first and then by name. It includes the keys that
 * partitions declare for themselves. Of two keys that say the same, it has one.
 */
extern List *read_foreign_keys(Oid relid);

/* The fixed part of a constraint's row. */
extern FormData_pg_constraint read_constraint(Oid oid);

/* Is the relation the key's parent, or a partition of that parent? */
extern bool foreign_key_leads_to(const ForeignKey *key, Oid relid);

#endif
