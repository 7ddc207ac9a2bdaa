/* Tells whether a relation that is on no record, as after a partial restore, is an object's own. */
#ifndef HIERROLL_REGISTRY_RECOGNISE_H
#define HIERROLL_REGISTRY_RECOGNISE_H

#include "nodes/pg_list.h"

#include "registry/stored_object.h"

/* Whether it has the object's owner, and bears the marks of what the object makes by that name. */
extern bool relation_is_recognised(const StoredObject *object, Oid relid);

/* The names of the levels, attributes and groups that a hierarchy gave the table, in its order. */
extern List *recognised_columns(Oid relid);

/* Adds the line by which a definition knows its dataset to the table's comment, if it is missing.
 */
extern void dataset_mark(const StoredObject *definition, Oid relid);

#endif
