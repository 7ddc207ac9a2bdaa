/* The trigger that each watch should have. */
#ifndef HIERROLL_STORED_INCREMENTAL_WATCH_TRIGGER_DDL_H
#define HIERROLL_STORED_INCREMENTAL_WATCH_TRIGGER_DDL_H

#include "utils/relcache.h"

#include "stored/incremental/watch/watch.h"

/*
 * These are the trigger's arguments. Triggers outlast the library that made them, so the first two
 * never change, and the role's name is the format number of the rest: a new format takes a new
 * name.
 */
enum
{
	WATCH_OBJECT_ID,
	WATCH_ROLE,
	WATCH_FIRST_COLUMN
};

extern bool watch_role_find(const char *name, WatchRole *role);

/* Whether the trigger would see all that is written to the relation, and harm no writer. */
extern bool relation_can_be_watched(Relation relation);

/* The trigger on the watched table or a partition of it, if it is just as it was made and is on. */
extern Oid watch_find_trigger(const Watch *watch, Oid relid);

/* Whether somebody has turned the watch's trigger off there. */
extern bool watch_is_disabled(const Watch *watch, Oid relid);

/*
 * Where a fact table's trigger logs more columns than are in use, the watch takes them on.
 * Replacing the trigger would block the table's writers.
 */
extern void watches_keep_logged_columns(const List *watches);

/*
 * Makes or repairs the triggers, as the current user, who must own the table, and returns their
 * OIDs. A relation that cannot be watched gets none. A partition that came later can do without a
 * TRUNCATE trigger, and gets one only if asked. This locks by lock_without_waiting.
 */
extern List *watch_install(const Watch *watch, bool on_new_partitions);

/* The tables on which the hierarchy has a trigger with that role. */
extern List *watched_tables(const StoredObject *object, WatchRole role);

/* Drops the hierarchy's triggers other than those, whoever owns their tables by now. */
extern void watches_remove(const StoredObject *object, const List *kept_triggers);

/* A partial dump leaves triggers that name no hierarchy. This drops them, on partitions too. */
extern void orphan_triggers_remove(Oid relid);

#endif
