/*
 * Stored objects: hierarchies, definitions and pipelines, in one namespace.
 *
 * A name follows SQL's rules and may have a schema. Without one, it is created in the current
 * schema, and is looked for along the search_path and then in the other schemas.
 *
 *		create, replace		object_create, then write the kind's own tables (catalog.h)
 *		show				object_find
 *		change				object_open, or object_open_to_extend
 *		run					object_open, owner_enter, the work, owner_leave, run_log_add
 *		drop				object_open_to_drop, the kind's own cleaning up, object_drop
 */
#ifndef HIERROLL_REGISTRY_OBJECT_H
#define HIERROLL_REGISTRY_OBJECT_H

#include "nodes/pg_list.h"

#include "registry/stored_object.h"

typedef struct ObjectName
{
	const char *schema; /* or NULL */
	const char *object;
} ObjectName;

/* It is for the caller to check the length. */
extern ObjectName object_name_split(const char *name);

/*
 * Adds an object, locked, with the current user and settings. With `replace`, one that exists is
 * opened instead, and keeps its id, owner, settings, schedule and runs. Either takes the right to
 * create in its schema.
 */
extern StoredObject *object_create(const char *name, ObjectKind kind, bool replace, bool *existed);

/* Takes no lock and needs no rights, so it suits a STABLE function and a standby. */
extern StoredObject *object_find(const char *name, ObjectKind kind);

/*
 * The same, but the search_path, which the caller controls, has no say in the answer. Alone of
 * these functions, it works in a database whose extension is not yet updated.
 */
extern StoredObject *object_find_unambiguous(const char *name, ObjectKind kind);

/*
 * Finds an object, checks that the user has its owner's rights, and locks it until the transaction
 * ends. Without `wait`, returns NULL if another transaction has the lock. Readers are not blocked.
 *
 * The CALL's snapshot is older than the lock, so take a new one before reading users' tables.
 * Where none can be had, above READ COMMITTED, this raises a serialization error if another
 * transaction has opened the object since the snapshot.
 */
extern StoredObject *object_open(const char *name, ObjectKind kind, bool wait);

/* Like object_open, to store more in it. That takes the right to create in its schema too. */
extern StoredObject *object_open_to_extend(const char *name, ObjectKind kind);

/* Raises an error unless the role may create in the object's schema, or the user is a superuser. */
extern void object_check_may_create(const StoredObject *object, Oid role);

/*
 * Like object_open, but also opens an object whose owner is gone, for a role that may clear it up.
 * With `if_exists`, gives a notice and returns NULL if there is none.
 */
extern StoredObject *object_open_to_drop(const char *name, ObjectKind kind, bool if_exists);

/* Removes it with its job, its runs and all catalog rows that refer to it. Drops no relation. */
extern void object_drop(const StoredObject *object);

#endif
