/* The rules for the table that a measure with groups is given. Call as the owner. */
#ifndef HIERROLL_STORED_SHARED_TARGET_H
#define HIERROLL_STORED_SHARED_TARGET_H

#include "stored/stored_hierarchy.h"

/*
 * Refuses unless a checked measure, which the hierarchy need not have yet, can have its target.
 * `may_join` says that it may be one of other measures; their groups must then agree.
 */
extern void check_target_suits(const StoredHierarchy *stored, const StoredMeasure *measure,
							   bool may_join);

#endif
