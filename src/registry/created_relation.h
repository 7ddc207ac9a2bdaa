/* The tables that a stored object refers to, and those that it makes. */
#ifndef HIERROLL_REGISTRY_CREATED_RELATION_H
#define HIERROLL_REGISTRY_CREATED_RELATION_H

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

/*
 * An object may overwrite or drop only a relation that it made itself, and that still has the name
 * it was given. The record survives dump and restore. Names here are not quoted.
 *
 * This runs the statement that creates or replaces the table or view, records it, and returns its
 * OID. Every relation that an object makes comes through here: tables by way of owned_table.h.
 */
extern Oid created_relation_make(const StoredObject *object, const char *schema, const char *name,
								 const char *statement);

/*
 * Returns the relation of that name, locked against being dropped, or an invalid OID if there is
 * none. One that the object did not make is an error.
 */
extern Oid created_relation_find(const StoredObject *object, const char *schema, const char *name);

/* Drops it, as the current user, if the object made it and it is still there. Never cascades. */
extern void created_relation_drop(const StoredObject *object, const char *schema, const char *name);

/* Drops them all in that way, views first. */
extern void created_relations_drop(const StoredObject *object);

/* Whether some are left and all are the current user's, as after REASSIGN OWNED. */
extern bool created_relations_owned(const StoredObject *object);
extern void created_relations_set_owner(const StoredObject *object, const char *role);

#endif
