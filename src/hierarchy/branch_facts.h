/* Restricts measures to the facts of one branch. Code outside this folder calls branch_read. */
#ifndef HIERROLL_HIERARCHY_BRANCH_FACTS_H
#define HIERROLL_HIERARCHY_BRANCH_FACTS_H

#include "hierarchy/hierarchy.h"

/* Returns a copy of each measure, which it has attached to just the nodes that are marked. */
extern List *attach_to_branch(Hierarchy *hierarchy, const bool *contains, const List *measures);

#endif
