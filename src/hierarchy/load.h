/* Builds a Hierarchy from its tables. Code outside this folder calls hierarchy_read. */
#ifndef HIERROLL_HIERARCHY_LOAD_H
#define HIERROLL_HIERARCHY_LOAD_H

#include "hierarchy/hierarchy.h"

/* Faults in the rows are added to `problems`. If that is NULL, the first of them is an error. */
extern Hierarchy *load_hierarchy(const Shape *shape, List *measures, List *details,
								 List **problems);

#endif
