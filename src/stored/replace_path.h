/* The search_path of a hierarchy that is replaced from a session which has another. */
#ifndef HIERROLL_STORED_REPLACE_PATH_H
#define HIERROLL_STORED_REPLACE_PATH_H

#include "stored/stored_hierarchy.h"

/*
 * Checks and saves the new arguments, as the owner. It gives the object, and puts in force, a path
 * under which they mean what the caller sees and the measures what they did, or raises an error.
 */
extern HierarchyChange save_under_kept_settings(StoredHierarchy *stored, StoredObject *object,
												const List *callers_path);

#endif
