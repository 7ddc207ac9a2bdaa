/*
 * Reads and writes the extension's own tables, which no role may write directly.
 *
 * A statement runs as the bootstrap superuser, with only pg_catalog on the search_path. So
 * it must be fixed text that names nothing of a user's: no table, expression, type or domain.
 * Pass values as parameters of built-in types, and evaluate nothing of a user's in a handler.
 *
 * A table that belongs to stored objects has a primary key and a column
 *		object_id integer REFERENCES hierroll.stored_object ON DELETE CASCADE
 * If it holds what users defined, grant SELECT to PUBLIC and call pg_extension_config_dump.
 * Its foreign keys then only cascade: see sql/extension/99_catalog.sql.
 */
#ifndef HIERROLL_REGISTRY_CATALOG_H
#define HIERROLL_REGISTRY_CATALOG_H

#include "pg/query.h"

/*
 * Runs any statement, with C strings (or NULL) for the text parameters $1, $2, ..., of which there
 * is at least one. Returns a list of rows, each an array of C strings, with NULL for a null and
 * "t" or "f" for a boolean. Like query_write, it sees all that was done before a lock was granted.
 *
 *		catalog_query("SELECT a, b FROM hierroll.t WHERE object_id = $1::int", object->id_text)
 */
#define catalog_query(sql, ...)                                                                    \
	catalog_query_with(sql, (const char *[]){__VA_ARGS__},                                         \
					   sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

extern List *catalog_query_with(const char *sql, const char *const *params, int count);

/*
 * Calls `work`, in which catalog_query can only read, and does so under the active snapshot. That
 * is for a reader who holds no lock, and needs the catalog to agree with the stored rows.
 */
extern void catalog_under_snapshot(void (*work)(void *), void *argument);

/* A boolean as a parameter of catalog_query, and from one of its rows. */
#define bool_text(value) ((value) ? "t" : "f")
#define text_bool(text) ((text)[0] == 't')

/* query_write, for typed values or many rows. */
extern uint64 catalog_write(const char *sql, const QueryInputs *inputs, RowHandler handler,
							void *argument);

#endif
