/* The tables that a tracked hierarchy depends on, and the columns in use. */
#ifndef HIERROLL_STORED_INCREMENTAL_WATCH_H
#define HIERROLL_STORED_INCREMENTAL_WATCH_H

#include "stored/refresh_plan.h"

typedef enum WatchRole
{
	WATCH_FACTS,	  /* logs rows */
	WATCH_SHAPE,	  /* the same, for nodes or edges */
	WATCH_TRUNCATE,	  /* any source */
	WATCH_STORED,	  /* notes that somebody wrote to one of the hierarchy's own tables */
	WATCH_STATE_TABLE /* the same, and is what identifies a state table */
} WatchRole;

typedef struct Watch
{
	const StoredObject *object;
	WatchRole role;
	Oid relid;
	List *expressions; /* of SqlExpr */
	List *columns;	   /* the names of those in use, sorted */
	bool uses_more;	   /* the whole row, or a system column */
} Watch;

/* Returns watches on the sources, on the plan's tables, and on the state tables with these OIDs. */
extern List *watches_list(const RefreshPlan *plan, const List *state_tables);

static inline bool
watch_is_on_source(const Watch *watch)
{
	return watch->role < WATCH_STORED;
}

static inline bool
watch_logs_rows(WatchRole role)
{
	return role <= WATCH_SHAPE;
}

#endif
