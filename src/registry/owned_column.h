/* A column of a table or view that a stored object makes. */
#ifndef HIERROLL_REGISTRY_OWNED_COLUMN_H
#define HIERROLL_REGISTRY_OWNED_COLUMN_H

#include "nodes/pg_list.h"

typedef struct OwnedColumn
{
	const char *name;	 /* not quoted */
	Oid type;			 /* a base type, without a typmod */
	Oid collation;		 /* invalid if the type has none, or if any will do */
	const char *comment; /* may be NULL */

	/* If it gives way to a user's column (give_way.h), the name that it has otherwise. */
	const char *stands_for;
} OwnedColumn;

/* A domain gives way to its base type. An invalid collation stands for the database's default. */
extern OwnedColumn *owned_column(const char *name, Oid type, Oid collation, const char *comment);

/* Describes all the columns that a table or view has now, without their comments. */
extern List *present_columns(Oid relid);

/* These take lists of OwnedColumn. */
extern OwnedColumn *column_named(const List *columns, const char *name);
extern List *owned_column_names(const List *columns);

/* Returns each column's quoted name, after a prefix such as "s.". */
extern List *owned_columns_sql(const char *prefix, const List *columns);

/* Whether `present` can serve as `wanted`. It cannot if either is NULL. */
extern bool column_fits(const OwnedColumn *wanted, const OwnedColumn *present);

/* " COLLATE name", or nothing where the default will do. */
extern const char *collate_clause(const OwnedColumn *column);

/* The type and its collation, as SQL. */
extern char *column_type(const OwnedColumn *column);

/* Sets the column's comment, if it has one. The relation's name must be quoted. */
extern void comment_on_column(const char *relation, const OwnedColumn *column);

#endif
