/* Notices paths that were written with another separator than the one given, or with none. */
#ifndef HIERROLL_HIERARCHY_UNSPLIT_PATHS_H
#define HIERROLL_HIERARCHY_UNSPLIT_PATHS_H

#include "hierarchy/edges.h"

/*
 * Warns if one of the distinct paths, none of which holds the separator, begins with another.
 * `nodes` has the node of each, or is NULL if they are numbered alike.
 */
extern void check_unsplit_paths(EdgeSet *set, const KeyList *paths, const int32 *nodes);

#endif
