/* The record of the columns that a stored object gave a relation, as opposed to users' columns. */
#ifndef HIERROLL_REGISTRY_CREATED_COLUMN_H
#define HIERROLL_REGISTRY_CREATED_COLUMN_H

#include "registry/owned_column.h"
#include "registry/stored_object.h"

/* Replaces the record of a relation that the object made by these OwnedColumns. */
extern void created_columns_record(const StoredObject *object, Oid relid, const List *columns);

/* Returns an OwnedColumn with just `name` and `stands_for` for each, in the order they were given.
 */
extern List *created_columns(const StoredObject *object, Oid relid);

#endif
