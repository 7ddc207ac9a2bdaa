/* Whose rights, and which settings, a stored object runs with. */
#ifndef HIERROLL_REGISTRY_OWNER_H
#define HIERROLL_REGISTRY_OWNER_H

#include "pg/role.h"
#include "registry/stored_object.h"

/*
 * Call this before parsing, planning or running anything that the object stores, and owner_leave
 * after. It puts the stored settings in force, in a level to which guc_set can add.
 *
 * A hierarchy needs its owner's rights, and becomes the owner in a restricted operation, which
 * forbids temporary tables and deferred triggers. A definition or a pipeline writes to users'
 * tables, so it switches no role and is refused unless current_user is the owner itself.
 */
extern SavedRole owner_enter(const StoredObject *object);
#define owner_leave(saved) role_restore(saved)

/*
 * The same for anybody, in order to learn which tables a hierarchy reads. The caller must read no
 * rows, and must not pass an error on to the user.
 */
extern SavedRole owner_enter_to_inspect(const StoredObject *object);

/* Raises an error unless the owner exists and the user has its rights. object_open does this. */
extern void owner_check_rights(const StoredObject *object);

/* Raises an error unless the user could owner_enter. */
extern void owner_check_may_run(const StoredObject *object);

#endif
