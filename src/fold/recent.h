/*
 * Combines facts that have the same nodes and group, for as long as a small cache remembers them.
 * With several parents, placing such a fact costs a walk over the junctions above it.
 */
#ifndef HIERROLL_FOLD_RECENT_H
#define HIERROLL_FOLD_RECENT_H

#include "fold/aggregate.h"
#include "fold/fact.h"

typedef struct RecentSets RecentSets;
typedef void (*FactHandler)(const Fact *fact, void *argument);

/* Each fact reaches the handler, alone or combined, by the next flush at the latest. */
extern RecentSets *recent_create(Aggregate aggregate, FactHandler handler, void *argument);
extern void recent_add(RecentSets *recent, const Fact *fact);
extern void recent_flush(RecentSets *recent);

#endif
