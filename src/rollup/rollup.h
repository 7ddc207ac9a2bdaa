/* Streams facts into folds, and gives out their results. */
#ifndef HIERROLL_ROLLUP_ROLLUP_H
#define HIERROLL_ROLLUP_ROLLUP_H

#include "hierarchy/hierarchy.h"
#include "rollup/bucket.h"
#include "rollup/unplaced.h"

typedef struct Rollup Rollup;

/*
 * Rolls up measures that the hierarchy was read with, under the active snapshot, and returns a
 * Rollup for each, in order. Measures over the same facts share one scan.
 */
extern List *rollup_measures(const Hierarchy *hierarchy, List *measures);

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

/* A group's value of each group_by expression, in that expression's type. */
extern void rollup_group_values(const Rollup *rollup, int32 group, Datum *values, bool *nulls);

/* The group with those values, or -1. */
extern int32 rollup_find_group(const Rollup *rollup, const Datum *values, const bool *nulls);

#endif
