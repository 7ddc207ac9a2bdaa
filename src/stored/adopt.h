/* Takes up the relations that a partial restore left without a definition. Call as the owner. */
#ifndef HIERROLL_STORED_ADOPT_H
#define HIERROLL_STORED_ADOPT_H

#include "stored/stored_hierarchy.h"

/* The hierarchy, and the measure with groups, must be checked. What is not their own is left. */
extern void adopt_hierarchy_relations(const StoredHierarchy *stored);
extern void adopt_target_relations(const StoredHierarchy *stored, const StoredMeasure *measure);

#endif
