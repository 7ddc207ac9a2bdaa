/* The tables that a stored object refers to, and those that it makes. */
#ifndef HIERROLL_REGISTRY_CREATED_RELATION_H
#define HIERROLL_REGISTRY_CREATED_RELATION_H

#include "nodes/pg_list.h"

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

/* Records which of a table's columns are the object's. It may alter and drop no others. */
extern void created_relation_set_columns(const StoredObject *object, Oid relid, const List *names);

/* Whether the table is there, with these OwnedColumns and no others of the object's. */
extern bool created_table_is_intact(const StoredObject *object, const char *schema,
									const char *name, const List *columns);

/* Whether the view is there, with the query that it was last given. */
extern bool created_view_is_intact(const StoredObject *object, const char *schema,
								   const char *name);

/* The OIDs of those that are still there, views first. A NULL name stands for all. */
extern List *created_relations(const StoredObject *object, const char *schema, const char *name);

/* Locks the object's views on the table and then the table, which is the order that readers take.
 */
extern void created_table_lock_to_drop(const StoredObject *object, Oid relid);

/* Drops it, as the current user, if the object made it and it is still there. Never cascades. */
extern void created_relation_drop(const StoredObject *object, const char *schema, const char *name);

/* Drops them all in that way, views first. */
extern void created_relations_drop(const StoredObject *object);

/* Whether some are left and all are the current user's, as after REASSIGN OWNED. */
extern bool created_relations_owned(const StoredObject *object);
extern void created_relations_set_owner(const StoredObject *object, const char *role);

/* The OIDs of those that are still there. It locks none of them. */
extern List *created_relations_list(const StoredObject *object);

#endif
