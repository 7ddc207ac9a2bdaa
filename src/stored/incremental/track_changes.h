/* Fits a hierarchy's triggers and state tables to its definition. The object must be open. */
#ifndef HIERROLL_STORED_INCREMENTAL_TRACK_CHANGES_H
#define HIERROLL_STORED_INCREMENTAL_TRACK_CHANGES_H

#include "stored/stored_hierarchy.h"

/* Call it as the caller, once a change to the hierarchy or its measures is saved. */
extern void tracking_follow_definition(const StoredObject *object);

/* The same where the definition is as it was. If nothing is lacking, it blocks no writer. */
extern void tracking_repair(const StoredObject *object);

/* Makes just the state tables that are lacking, with their triggers. Call it as the owner. */
extern void tracking_make_state(StoredHierarchy *stored);

/* Removes the triggers and the log. It needs neither the owner nor the sources. */
extern void tracking_stop(const StoredObject *object);

#endif
