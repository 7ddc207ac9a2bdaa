/*
 * Whether this library fits the SQL objects of the database.
 *
 * Installing a package replaces the library for every database at once, and each keeps its old SQL
 * objects until ALTER EXTENSION UPDATE. A session that has loaded the old library keeps that.
 */
#ifndef HIERROLL_PG_VERSION_H
#define HIERROLL_PG_VERSION_H

/* Raises an error, which says what to do, unless the SQL objects are of this library's version. */
extern void require_current_version(void);

/* The same, but an earlier release will do. It is for code that reads none of the newer tables. */
extern void require_known_version(void);

extern bool extension_is_current(void);

#endif
