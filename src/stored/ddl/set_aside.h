/* What users hang on a hierarchy's tables that would keep a column from changing its type. */
#ifndef HIERROLL_STORED_DDL_SET_ASIDE_H
#define HIERROLL_STORED_DDL_SET_ASIDE_H

#include "nodes/pg_list.h"

#include "registry/stored_object.h"

/*
 * If one of these OwnedTables is about to change a type, drops their policies and the foreign keys
 * among them. Returns what dependents_restore needs to make them again.
 */
extern List *dependents_set_aside(const StoredObject *object, const List *tables);
extern void dependents_restore(const List *dependents);

#endif
