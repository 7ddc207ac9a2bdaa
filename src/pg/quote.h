/* Pieces of SQL text that mean the same under any search_path. */
#ifndef HIERROLL_PG_QUOTE_H
#define HIERROLL_PG_QUOTE_H

#include "nodes/pg_list.h"

extern char *quote_relation(Oid relid);
extern char *quote_type(Oid type, int32 typmod);

/* " COLLATE schema.name", or nothing for an invalid collation. */
extern char *quote_collate_clause(Oid collation);

/* "left = right" for two expressions of one type, by that type's own equality. */
extern char *quote_equality(const char *left, const char *right, Oid type);

/* "(CAST(value AS type) COLLATE name)". The collation may be invalid, and the typmod -1. */
extern char *quote_cast(const char *value, Oid type, int32 typmod, Oid collation);

/*
 * "key = value", where the value is cast to the key's base type and collation, so that an index on
 * the key can serve. The key must be of that type already, and not of a domain over it.
 */
extern char *quote_key_equality(const char *key, const char *value, Oid type, Oid collation);

/* These give "a, b" and "alias.a, alias.b" for a list of names. The alias is SQL already. */
extern char *quote_columns(const List *names);
extern char *quote_columns_of(const char *alias, const List *names);

/* The type's own "=", which may lie outside pg_catalog, as OPERATOR(...). */
extern char *quote_equality_operator(Oid type);

#endif
