/* Finds the nodes that a column of parents, or of edges' children, refers to. */
#ifndef HIERROLL_HIERARCHY_REFERENCES_H
#define HIERROLL_HIERARCHY_REFERENCES_H

#include "hierarchy/edges.h"

/*
 * These fill `found` with the node of each key in the source's column, or NO_KEY. A key that fits
 * two ids is a problem.
 */
extern void look_up_children(const EdgeSource *source, int32 *found);
extern void look_up_parents(const EdgeSource *source, int32 *found);

#endif
