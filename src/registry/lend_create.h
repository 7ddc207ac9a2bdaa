/*
 * Replacing a view or making an index takes CREATE on its schema, which a role that only refreshes
 * may lack. So an owner has it while its relations are adapted, unseen by other transactions.
 */
#ifndef HIERROLL_REGISTRY_LEND_CREATE_H
#define HIERROLL_REGISTRY_LEND_CREATE_H

#include "nodes/pg_list.h"

#include "registry/stored_object.h"

/*
 * Grants it on the schemas of the object's relations where it is lacking, and returns those. It
 * waits for any other transaction that has done so there.
 */
extern List *create_right_lend(const StoredObject *object);
extern void create_right_take_back(const StoredObject *object, const List *schemas);

#endif
