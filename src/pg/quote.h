/* Pieces of SQL text that mean the same under any search_path. */
#ifndef HIERROLL_PG_QUOTE_H
#define HIERROLL_PG_QUOTE_H

extern char *quote_relation(Oid relid);
extern char *quote_type(Oid type, int32 typmod);

/* " COLLATE schema.name", or nothing for an invalid collation. */
extern char *quote_collate_clause(Oid collation);

/* "left = right" for two expressions of one type, by that type's own equality. */
extern char *quote_equality(const char *left, const char *right, Oid type);

#endif
