/* Checks a stored hierarchy's arguments against its sources. Call as its owner. */
#ifndef HIERROLL_STORED_CHECK_H
#define HIERROLL_STORED_CHECK_H

#include "stored/stored_hierarchy.h"

/*
 * Find and lock the sources, and check the arguments against them, reading no rows. Errors say how
 * to correct the definition.
 */
extern void stored_hierarchy_check(StoredHierarchy *stored);
extern void stored_measure_check(const StoredHierarchy *stored, StoredMeasure *measure);

/* Returns a checked copy of the measure, or NULL if it is out of order. */
extern const StoredMeasure *stored_measure_try(const StoredHierarchy *stored,
											   const StoredMeasure *measure);

/* The first two, for arguments that were just given, whose sources are in the spec. */
extern void stored_hierarchy_check_new(StoredHierarchy *stored);
extern void stored_measure_check_new(const StoredHierarchy *stored, StoredMeasure *measure);

#endif
