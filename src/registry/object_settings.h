/* The settings that give a stored object's expressions their meaning. */
#ifndef HIERROLL_REGISTRY_OBJECT_SETTINGS_H
#define HIERROLL_REGISTRY_OBJECT_SETTINGS_H

#include "nodes/pg_list.h"

#include "registry/stored_object.h"

/* The session's settings that give an expression its meaning, as StoredObject keeps them. */
extern char *settings_capture(void);

/* Gives them to an object that is open. Returns whether it had others. */
extern bool settings_store(StoredObject *object, const char *settings);

/* A path is a list of schemas' names, with "$user" spelled out and no temporary schema. */
extern List *session_path(void);
extern List *settings_path(const char *settings);
extern char *settings_with_path(const char *settings, const List *path);

/* The value of search_path for it, which has the caller's temporary objects last. */
extern char *path_setting(const List *path);

/* For an expression that is given later, and so may not mean what its author expects. */
extern void notice_other_settings(const StoredObject *object, bool with_path);

/* They last until the innermost scope of settings ends. */
extern void settings_apply(const StoredObject *object);

#endif
