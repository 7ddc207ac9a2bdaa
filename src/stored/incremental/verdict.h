/* What a refresh must recalculate, because the log may not tell all that has changed. */
#ifndef HIERROLL_STORED_INCREMENTAL_VERDICT_H
#define HIERROLL_STORED_INCREMENTAL_VERDICT_H

#include "stored/incremental/incremental_refresh.h"

#define UNREADABLE_LOG "the change log was written by another version of hierroll, or is damaged"

typedef struct Verdict
{
	const char *full_reason; /* why everything must be; the rest is then of no use */
	const char **reasons;	 /* for each of the plan's measures, why it must be, or NULL */
	bool catalogs_changed;	 /* the fingerprint is not the baseline's */
} Verdict;

/* Goes by the fingerprint and the backlog's notes. It does not look at the changed rows. */
extern Verdict verdict_reach(const IncrementalPlan *incremental, const Backlog *backlog);

/* Gives the reason to all that depends on the watch, unless it has one. */
extern void verdict_distrust(Verdict *verdict, const Watch *watch, const char *reason);

/* Whether something that depends on the watch has no reason. */
extern bool verdict_needs(const Verdict *verdict, const Watch *watch);

#endif
