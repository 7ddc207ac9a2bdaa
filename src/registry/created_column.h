/* The record of the columns that a stored object gave a relation, as opposed to users' columns. */
#ifndef HIERROLL_REGISTRY_CREATED_COLUMN_H
#define HIERROLL_REGISTRY_CREATED_COLUMN_H

#include "registry/owned_column.h"
#include "registry/stored_object.h"

/* Replaces the record of a relation's own OwnedColumns. The object may alter and drop no others. */
extern void created_columns_record(const StoredObject *object, Oid relid, const List *columns);

/* The same for columns of which none gives way. */
extern void created_columns_record_names(const StoredObject *object, Oid relid, const List *names);

/* Returns them in the order they were given, with just `name` and `stands_for`. */
extern List *created_columns(const StoredObject *object, Oid relid);

/* The names of those that do not give way, from position `first` on. */
extern List *created_column_names(const StoredObject *object, Oid relid, int first);

/* Whether the table is there, with these OwnedColumns and no others of the object's. */
extern bool created_table_is_intact(const StoredObject *object, const char *schema,
									const char *name, const List *columns);

#endif
