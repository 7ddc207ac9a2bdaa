/*
 * Facts that count in several periods, where one period's rows do not follow from another's: under
 * snapshots, and where each period has a tree of its own. Facts with the same links are added up
 * first, and each sum is then posted in every period that it counts in.
 */
#ifndef HIERROLL_ROLLUP_BALANCES_H
#define HIERROLL_ROLLUP_BALANCES_H

#include "hierarchy/hierarchy.h"
#include "rollup/dating.h"
#include "rollup/period_groups.h"
#include "rollup/router.h"
#include "rollup/unplaced.h"

typedef struct Balances Balances;

/* The second number of each of the groups is a snapshot's if the dating has those. */
extern Balances *balances_create(const Hierarchy *hierarchy, const Dating *dating,
								 const PeriodGroups *groups, Router *router);

/*
 * Takes the facts that have nodes. `others` has their counterparties' nodes, and `sizes` the rows
 * that each stands for. Either may be NULL.
 */
extern void balances_add(Balances *balances, const Fact *facts, const Fact *others,
						 const int64 *sizes, int count);

/* The fold's groups are then numbered by series, and within each by the periods of the range. */
extern void balances_post(Balances *balances, PeriodRange range, Fold *fold,
						  UnplacedCounter *unplaced);

#endif
