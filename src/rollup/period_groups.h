/*
 * With periods, a fold's group is a pair: a series, which is one combination of group_by values,
 * and a period. Pairs are numbered in the order of their arrival.
 */
#ifndef HIERROLL_ROLLUP_PERIOD_GROUPS_H
#define HIERROLL_ROLLUP_PERIOD_GROUPS_H

#include "argument/timing.h"
#include "fold/fact.h"
#include "forest/keymap.h"
#include "rollup/fact_id.h"

typedef struct PeriodGroups
{
	KeyMap *pairs;
	KeyList batch;
} PeriodGroups;

extern PeriodGroups *period_groups_create(void);

/* Each fact comes with its series as its group, and gets the number of its pair. */
extern void period_groups_assign(PeriodGroups *groups, Fact *facts, const Period *periods,
								 int count);

/* Returns our number for each of a worker's pairs. `series` maps its series to ours, or is NULL. */
extern int32 *period_groups_merge(PeriodGroups *groups, Spool *spool, const int32 *series);

/* The order in which the groups build on each other, where the rules accumulate. */
extern GroupSequence *period_groups_sequence(const PeriodGroups *groups, const TimeRules *rules);

/* The last period that a fact of this one counts in, unless the rules are those for snapshots. */
extern Period last_period_covering(const TimeRules *rules, Period period);

/* Returns the positions of the words, with that of the lowest first. */
extern int32 *order_of_words(const uint64 *words, Size count);

/* Two numbers in a word that sorts as they do. The first is not negative. */
static inline uint64
pair_word(int32 first, int32 second)
{
	return (uint64) first << 32 | ((uint32) second ^ (uint32) PG_INT32_MIN);
}

static inline int32
pair_first(uint64 word)
{
	return word >> 32;
}

static inline int32
pair_second(uint64 word)
{
	return (int32) ((uint32) word ^ (uint32) PG_INT32_MIN);
}

static inline uint64
period_group_pair(const PeriodGroups *groups, int32 group)
{
	return groups->pairs->keys.entries[group];
}

static inline int32
period_group_count(const PeriodGroups *groups)
{
	return groups->pairs->keys.count;
}

#endif
