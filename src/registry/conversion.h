/* Whether the rows of an owned table can take new types, and what emptying it would lose. */
#ifndef HIERROLL_REGISTRY_CONVERSION_H
#define HIERROLL_REGISTRY_CONVERSION_H

#include "registry/owned_column.h"
#include "registry/stored_object.h"

/* SQL for a value in another type: by a cast if there is one, and otherwise by its text. */
extern char *converted_value(const char *value, Oid type, Oid new_type);

/*
 * SQL for the table's column `old` in the type of `new`, or NULL if that would refuse or change one
 * of its values.
 */
extern char *column_conversion(Oid relid, const OwnedColumn *old, const OwnedColumn *new);

/* Whether no two rows of the table agree in all these expressions. */
extern bool rows_stay_distinct(Oid relid, const List *key);

/* A condition for the rows that have a value in a column that a user added; NULL if none does. */
extern char *users_values_condition(const StoredObject *object, Oid relid);

/* A foreign key of a user's table to this one, as its table and its name, both quoted; or NULL. */
extern char **users_key_to(const StoredObject *object, Oid relid);

/*
 * Refuses if the table has such rows among those that pass the condition `only`, which may be NULL.
 * The reason is a sentence that says why they cannot be kept.
 */
extern void check_no_users_values(const StoredObject *object, Oid relid, const char *only,
								  const char *reason);

/* Refuses if it has such rows at all, or such a key. */
extern void check_rows_can_go(const StoredObject *object, Oid relid, const char *reason);

#endif
