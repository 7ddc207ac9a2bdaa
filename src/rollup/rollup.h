/* Streams facts into folds, and gives out their results. */
#ifndef HIERROLL_ROLLUP_ROLLUP_H
#define HIERROLL_ROLLUP_ROLLUP_H

#include "hierarchy/hierarchy.h"
#include "rollup/bucket.h"
#include "rollup/dating.h"
#include "rollup/unplaced.h"

typedef struct Rollup Rollup;

/*
 * Rolls up measures that the hierarchy was read with, under the active snapshot, and returns a
 * Rollup for each, in order. Measures over the same facts share one scan.
 */
extern List *rollup_measures(const Hierarchy *hierarchy, List *measures);

/*
 * The same in two steps, for a caller who chooses the periods that get rows. They must include
 * those of the facts, and end with that of `through` if there is one.
 */
extern List *rollups_scan(const Hierarchy *hierarchy, List *measures);
extern void rollup_finish(Rollup *rollup, PeriodRange periods);

/* These can be asked between the two. The second gives AFTER_ALL_PERIODS without `through`. */
extern FactSpan rollup_fact_span(const Rollup *rollup);
extern Period rollup_through(const Rollup *rollup);
extern PeriodRange rollup_own_periods(const Rollup *rollup);

/* The rows that passed the measure's filter, linked to a node or not. */
extern uint64 rollup_fact_count(const Rollup *rollup);

/* A rollup only counts these. unplaced_rule.h warns of them. */
extern Unplaced rollup_unplaced(const Rollup *rollup);

/* For a measure that is by_bucket: returns a bucket's facts, and gives their aggregate or NULL. */
extern int64 rollup_bucket(const Rollup *rollup, Bucket bucket, Numeric *value);

/* The largest scale among the linked facts' values, which sums are shown with. */
extern int rollup_scale(const Rollup *rollup);

/* Gives each row once, with the groups in rising order. Values are made in the current context. */
extern bool rollup_next(Rollup *rollup, RollupRow *row);

/* Any node's row, in a rollup without groups. */
extern void rollup_row_of(Rollup *rollup, int32 node, RollupRow *row);

/* A group's value of each of the measure's groups, in that expression's type. */
extern void rollup_group_values(const Rollup *rollup, int32 group, Datum *values, bool *nulls);

/* The group with those values, or -1. */
extern int32 rollup_find_group(const Rollup *rollup, const Datum *values, const bool *nulls);

#endif
