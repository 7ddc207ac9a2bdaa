/* Keeps a drop from taking away what another measure or hierarchy reads. Call with it open. */
#ifndef HIERROLL_STORED_READERS_H
#define HIERROLL_STORED_READERS_H

#include "stored/stored_hierarchy.h"

/* Refuses if another reads the measure's rows. `action` is "drop" or "move". */
extern void check_measure_is_not_read(const StoredHierarchy *stored, const StoredMeasure *measure,
									  const char *action);

/* Refuses if another hierarchy reads one of its tables. */
extern void check_hierarchy_is_not_read(const StoredObject *object);

#endif
