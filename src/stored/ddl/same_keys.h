/* Keeps a replace from moving users' values to another node or group, or from losing them. */
#ifndef HIERROLL_STORED_DDL_SAME_KEYS_H
#define HIERROLL_STORED_DDL_SAME_KEYS_H

#include "stored/stored_hierarchy.h"

/*
 * Refuses if the stored ids may no longer mean the same nodes, while users have values in the rows.
 * Call it as the owner with the new, checked definition, before the tables are adapted. `old_id` is
 * the argument "id" that is being replaced.
 */
extern void check_same_ids(const StoredHierarchy *stored, const char *old_id);

/* The same for the groups of a checked measure that keeps its target. */
extern void check_same_groups(const StoredHierarchy *stored, const StoredMeasure *measure,
							  const char *old_group_by);

#endif
