/* Brings the tables of one stored hierarchy up to date. */
#ifndef HIERROLL_STORED_REFRESH_H
#define HIERROLL_STORED_REFRESH_H

#include "nodes/pg_list.h"
#include "utils/snapshot.h"

#include "pg/compat.h"
#include "registry/stored_object.h"

/* Each further attempt takes one more source that has changed during the one before. */
#define MAX_REFRESH_ATTEMPTS 5

typedef struct RefreshRequest
{
	const char *measure_type; /* NULL for all */
	bool full_refresh;
	bool unless_upstream; /* stop short if it reads other hierarchies */
	Snapshot shared;	  /* NULL, or one that was taken after the hierarchy was opened */

	List *upstream; /* a result: an Upstream for each hierarchy that it reads */
} RefreshRequest;

/*
 * Refreshes an open hierarchy, in a job context. It returns false if it stopped short, for what is
 * upstream or because the shared snapshot is too old for a source.
 */
extern bool refresh_hierarchy(const StoredObject *object, RefreshRequest *request);

extern NORETURN void raise_refresh_not_serialized(const char *name);

#endif
