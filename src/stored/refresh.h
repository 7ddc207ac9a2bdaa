/* Brings the tables of one stored hierarchy up to date. */
#ifndef HIERROLL_STORED_REFRESH_H
#define HIERROLL_STORED_REFRESH_H

#include "nodes/pg_list.h"

#include "registry/stored_object.h"

/*
 * Refreshes an open hierarchy, in a job context, with all measures or with one. It returns NIL,
 * except that with `unless_upstream` it stops short if it reads other hierarchies, and returns an
 * Upstream for each.
 */
extern List *refresh_hierarchy(const StoredObject *object, const char *measure_type,
							   bool full_refresh, bool unless_upstream);

#endif
