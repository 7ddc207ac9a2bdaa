/*
 * Reads the names of schemas and tables that users pass as text.
 *
 * The one rule is SQL's, as for regnamespace and regclass: a name is folded to lower case unless it
 * is in double quotes. What a name means never depends on which objects exist.
 */
#ifndef HIERROLL_PG_NAMES_H
#define HIERROLL_PG_NAMES_H

#include "nodes/primnodes.h"

/* Returns the schema's exact name, or NULL for NULL. The schema need not exist. */
extern char *schema_argument(const char *text, const char *argument);

/* Reads "table" or "schema.table". The table is in `schema` unless the text names another. */
extern RangeVar *table_argument(const char *text, const char *schema, const char *argument);

/* Does the same, but returns NULL if the text is not such a name. */
extern RangeVar *parse_table_name(const char *text, const char *schema);

#endif
