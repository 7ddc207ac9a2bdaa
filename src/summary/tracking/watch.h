/* The tables that a tracked hierarchy depends on, and the trigger that each should have. */
#ifndef HIERROLL_WATCH_H
#define HIERROLL_WATCH_H

#include "utils/relcache.h"

#include "summary/contents.h"

typedef enum WatchRole
{
	WATCH_FACTS,	/* logs rows */
	WATCH_SHAPE,	/* nodes or edges: notes a change to a column in use */
	WATCH_TRUNCATE, /* any source */
	WATCH_STORED,	/* notes that somebody wrote to one of the hierarchy's own tables */
	WATCH_TALLY		/* the same, and is what marks a table as a tally */
} WatchRole;

/* The trigger's arguments. */
enum
{
	WATCH_OBJECT_ID,
	WATCH_ROLE,
	WATCH_FIRST_COLUMN
};

typedef struct Watch
{
	const StoredObject *object;
	WatchRole role;
	Oid relid;
	List *expressions; /* of SqlExpr */
	List *columns;	   /* the names of those in use, sorted */
	bool uses_more;	   /* the whole row, or a system column */
} Watch;

extern const char *watch_role_name(WatchRole role);

/* Those of the sources, of the contents' tables, and of the tallies with these OIDs. */
extern List *watches_list(const Contents *contents, const List *tallies);

static inline bool
watch_is_on_source(const Watch *watch)
{
	return watch->role < WATCH_STORED;
}

/* Whether the trigger would see all that is written to the relation, and harm no writer. */
extern bool relation_can_be_watched(Relation relation);

/* The trigger on the watched table or a partition of it, if it is just as it was made and is on. */
extern Oid watch_find_trigger(const Watch *watch, Relation relation);

/*
 * Makes or mends the triggers, as the current user, who must own the table, and returns their OIDs.
 * A relation that cannot be watched gets none.
 */
extern List *watch_install(const Watch *watch);

/* The tables on which the hierarchy has a trigger with that role. */
extern List *watched_tables(const StoredObject *object, WatchRole role);

/* Drops the hierarchy's triggers other than those, whoever owns their tables by now. */
extern void watches_remove(const StoredObject *object, const List *kept_triggers);

#endif
