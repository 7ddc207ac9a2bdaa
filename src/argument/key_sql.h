/* SQL that compares keys as the engine does in memory, under any search_path. */
#ifndef HIERROLL_ARGUMENT_KEY_SQL_H
#define HIERROLL_ARGUMENT_KEY_SQL_H

#include "argument/argument.h"

/*
 * The expression, or NULL in rows that fail the guard. A filter may be what keeps an expression
 * from raising an error, and only CASE makes sure that it runs first. The guard may be NULL.
 */
extern const char *guarded_sql(const SqlExpr *expression, const SqlExpr *guard);

/* The same, except that a plain column, which cannot fail, is left as it is. */
extern const char *guarded_unless_column_sql(const SqlExpr *expression, const SqlExpr *guard);

/*
 * The condition that a key, a list of SqlExpr, equals `values`, which has an operand for each
 * part. Each part is compared in its own type and collation, so an index on it can serve. Parts
 * that are not plain columns are computed under the guard.
 */
extern char *key_equals_sql(const List *key, const SqlExpr *guard, const List *values);

/* A select list of the key, with each part in the collation that it is compared in. */
extern char *collated_key_sql(const List *key);

#endif
