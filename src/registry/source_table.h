/* The users' tables that a stored object refers to. */
#ifndef HIERROLL_REGISTRY_SOURCE_TABLE_H
#define HIERROLL_REGISTRY_SOURCE_TABLE_H

#include "registry/stored_object.h"

/*
 * A user's table is stored by name, so that it may be dropped and rebuilt. Gives the quoted,
 * schema-qualified name, or NULL for an invalid OID. Refuses a temporary table.
 */
extern char *source_table_name(Oid relid);

/*
 * Finds a table by such a name, and locks it against being dropped; NULL gives an invalid OID.
 * If it is gone, the hint reads "Restore the table, or <repoint>.", where `repoint` is like
 * "call hierroll.add_measure with the new one and replace => true".
 */
extern Oid source_table_find(const StoredObject *object, const char *name, const char *repoint);

#endif
