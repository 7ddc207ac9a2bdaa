/*
 * The other stored hierarchies whose tables a hierarchy reads, directly or through views. Nothing
 * records them, since a view may be replaced at any time: they follow from what it reads now.
 */
#ifndef HIERROLL_STORED_UPSTREAM_H
#define HIERROLL_STORED_UPSTREAM_H

#include "datatype/timestamp.h"

#include "stored/stored_hierarchy.h"

typedef struct Upstream
{
	int32 id;
	const char *name;			/* as StoredObject has it, for messages */
	const char *qualified_name; /* to find it by */
	Oid owner;
	TimestampTz refreshed_at; /* the oldest among the tables that are read; DT_NOBEGIN for never */
} Upstream;

/* Returns an Upstream for each other hierarchy that has one of these tables, which are locked. */
extern List *upstream_of_sources(const StoredObject *object, const List *sources);

/* Whether the current user may refresh and verify it. */
extern bool upstream_is_ours(const Upstream *upstream);

/*
 * Given those that a hierarchy reads, returns them and all that they read in turn, once each, and
 * each after those that it reads. All sessions agree on that order, so it is the one to lock in.
 * It does not look behind one that is not ours, and keeps no lock. A circle is an error.
 */
extern List *upstream_in_order(const StoredObject *object, const List *direct);

/* Refuses if the checked hierarchy, with its checked measures, would be part of a circle. */
extern void check_no_circle(const StoredHierarchy *stored);

/* Has an error say which hierarchy it is about, until upstream_context_end. */
extern void upstream_context_begin(ErrorContextCallback *context, const Upstream *upstream);
extern void upstream_context_end(const ErrorContextCallback *context);

/* Takes the time back to the oldest refreshed_at among these, which may be DT_NOBEGIN. */
extern TimestampTz upstream_limit_time(const List *direct, TimestampTz time);

#endif
