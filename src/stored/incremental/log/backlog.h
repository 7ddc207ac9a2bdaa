/* What the change log holds for a hierarchy: the last baseline, and all that happened since. */
#ifndef HIERROLL_STORED_INCREMENTAL_LOG_BACKLOG_H
#define HIERROLL_STORED_INCREMENTAL_LOG_BACKLOG_H

#include "stored/incremental/changes/net_changes.h"
#include "stored/incremental/log/baseline.h"
#include "stored/incremental/watch/fingerprint.h"

typedef struct Backlog
{
	const Baseline *baseline; /* NULL if there is none that can be read */
	bool unreadable;		  /* some entry is in a format that this version does not know */
	bool redefined;
	bool paused;
	List *paused_watches; /* those whose writers alone may have stopped logging */
	List *touched;		  /* the watches whose tables changed in some way that has no rows */
	Changes *changes;
} Backlog;

/* Reads the log under the active snapshot, and leaves it as it is. */
extern Backlog *backlog_read(int32 object_id, const Fingerprint *fingerprint);

/* Frees the changes, which may be large. The other fields stay. */
extern void backlog_free_rows(Backlog *backlog);

#endif
