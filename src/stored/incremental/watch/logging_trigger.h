/*
 * The table hierroll.logging_trigger, which lists the triggers that may write to the log. Anybody
 * can make a trigger on a table of their own, and a partial dump brings triggers along, so a
 * trigger's arguments prove nothing. The list has OIDs, which no renaming changes.
 *
 * A trigger that is not listed acts as if the log were paused. So list one only while holding a
 * lock that keeps its table's writers out, or else treat the log as having been paused until now.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_WATCH_LOGGING_TRIGGER_H
#define HIERROLL_STORED_INCREMENTAL_WATCH_LOGGING_TRIGGER_H

#include "access/htup.h"
#include "nodes/pg_list.h"
#include "utils/relcache.h"

#include "registry/stored_object.h"

/* Returns a copy of the trigger's row in pg_trigger. */
extern HeapTuple trigger_catalog_row(Oid trigger);

/* Returns the trigger that this one is a partition's clone of, or itself. Only those are listed. */
extern Oid trigger_origin(Oid trigger);

/*
 * Returns the trigger's origin if a writer must log, and else InvalidOid. It goes by no snapshot,
 * and counts a listing before its commit.
 */
extern Oid logging_origin(int32 object_id, Oid trigger, Relation relation);

/* Returns the OIDs, sorted. They can change unless the hierarchy is locked. */
extern List *logging_triggers(int32 object_id);

/* Lock the hierarchy before these two. */
extern void logging_trigger_add(const StoredObject *object, Oid trigger);
extern void logging_triggers_remove(const StoredObject *object, const List *kept_triggers);

#endif
