/* The tables and views that a stored object makes. */
#ifndef HIERROLL_REGISTRY_CREATED_RELATION_H
#define HIERROLL_REGISTRY_CREATED_RELATION_H

#include "nodes/pg_list.h"

#include "registry/stored_object.h"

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
 * none. One that is neither on record nor plainly the object's own (recognise.h) is an error. This
 * writes nothing.
 */
extern Oid created_relation_find(const StoredObject *object, const char *schema, const char *name);

/* Records the relation and returns its OID, if it is plainly the object's own and not on record. */
extern Oid created_relation_adopt(const StoredObject *object, const char *schema, const char *name);

/*
 * Records a plain table of that name as the object's, if it has the object's owner and no object
 * has it on record. Returns its OID if so.
 */
extern Oid created_table_take_over(const StoredObject *object, const char *schema,
								   const char *name);

/* Adopts each one on record that is gone, since a restore may have put it back. */
extern void created_relations_relink(const StoredObject *object);

/* Whether the view is there, with the query that it was last given. */
extern bool created_view_is_intact(const StoredObject *object, const char *schema,
								   const char *name);

/* The OIDs of those on record that are still there, views first. It locks none of them. */
extern List *created_relations_list(const StoredObject *object);

/* The one of those that has this name, or an invalid OID. */
extern Oid created_relation_on_record(const StoredObject *object, const char *schema,
									  const char *name);

/* Locks the object's views on the table and then the table, in the order that readers take. */
extern void created_table_lock_to_drop(const StoredObject *object, Oid relid);

/* Drops it, as the current user, if the object made it and it is still there. Never cascades. */
extern void created_relation_drop(const StoredObject *object, const char *schema, const char *name);

/* Drops them all in that way, views first. */
extern void created_relations_drop(const StoredObject *object);

/* Whether some are left and all are the current user's, as after REASSIGN OWNED. */
extern bool created_relations_owned(const StoredObject *object);
extern void created_relations_set_owner(const StoredObject *object, const char *role);

#endif
