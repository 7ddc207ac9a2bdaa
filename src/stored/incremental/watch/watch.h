/* The tables that a tracked hierarchy depends on, and the columns in use. */
#ifndef HIERROLL_STORED_INCREMENTAL_WATCH_WATCH_H
#define HIERROLL_STORED_INCREMENTAL_WATCH_WATCH_H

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
	List *columns; /* the names of those in use, sorted */

	/* What depends on the table, or is stored in it. */
	bool holds_nodes;		/* or edges; it is a source, and all measures depend on it */
	List *node_expressions; /* of SqlExpr */
	List *measures;			/* their places in the plan */
} Watch;

/* Returns watches on the sources, on the plan's tables, and on the state tables with these OIDs. */
extern List *watches_list(const RefreshPlan *plan, const List *state_tables);

/* Whether any of the SqlExprs uses the whole row or a system column, which are not logged. */
extern bool expressions_use_more_than_columns(const List *expressions);

/* Whether the nodes depend on it, or a measure for whose place there is no reason. */
extern bool watch_is_needed(const Watch *watch, const char *const *reasons);

static inline bool
watch_is_on_source(const Watch *watch)
{
	return watch->role < WATCH_STORED;
}

static inline bool
watch_is_only_on_facts(const Watch *watch)
{
	return watch_is_on_source(watch) && !watch->holds_nodes;
}

static inline bool
watch_logs_rows(WatchRole role)
{
	return role <= WATCH_SHAPE;
}

#endif
