/* Gives a hierarchy that an earlier release made the tables and views of this one. */
#ifndef HIERROLL_STORED_FORMAT_UPDATE_H
#define HIERROLL_STORED_FORMAT_UPDATE_H

#include "stored/stored_hierarchy.h"

/*
 * Call it as the owner, with the object open. It does nothing for a hierarchy in today's format.
 * Where the relations cannot be adapted, it warns and leaves them as they are.
 */
extern void hierarchy_update_format(StoredHierarchy *stored);

#endif
