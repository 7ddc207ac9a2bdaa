/* The settings that give a stored object's expressions their meaning. */
#ifndef HIERROLL_REGISTRY_OBJECT_SETTINGS_H
#define HIERROLL_REGISTRY_OBJECT_SETTINGS_H

#include "registry/stored_object.h"

/* The session's settings that give an expression its meaning, as StoredObject keeps them. */
extern char *settings_capture(void);

/* For an expression that is added later, and so may not mean what its author expects. */
extern void notice_other_settings(const StoredObject *object);

/* They last until the innermost scope of settings ends. */
extern void settings_apply(const StoredObject *object);

#endif
