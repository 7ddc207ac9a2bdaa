/*
 * The state of a measure is the series from which it can be kept up to date. Each is
 * a state part. Those that are not the measure's own rows are kept in a state table.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_MEASURE_STATE_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_MEASURE_STATE_H

#include "stored/totals.h"

typedef enum StatePart
{
	PART_SUM,
	PART_COUNT,
	PART_SCALES,  /* for an average of values without a declared scale; see decimals.h */
	PART_EXTREME, /* a minimum or a maximum, which a delta replaces; see extreme_delta.h */
	PART_FACTS,	  /* with groups: a tally, since a row lasts as long as it has facts */
	PART_AVERAGE  /* follows from the sum and the count */
} StatePart;

/* The parts before PART_AVERAGE are rolled up, and a delta has values for each. */
#define ROLLED_UP_PARTS 5
#define STATE_PARTS 6

typedef struct MeasureState
{
	const Series *shown;		/* the rows that users read */
	Series *parts[STATE_PARTS]; /* NULL for those that it does not need; one may be `shown` */
} MeasureState;

extern bool measure_needs_state_table(const Measure *measure);

/* Returns those of the plan's StoredTables that need a state table. */
extern List *tables_needing_state(const RefreshPlan *plan);

/* Returns a MeasureState for each of the plan's measures. The state tables must exist. */
extern List *measure_states_plan(const RefreshPlan *plan);

/* Returns the parts, of Series, that are kept in state tables. */
extern List *private_series(const List *states);

/* The number of decimals in the sums that were calculated for the measure. */
extern int32 measure_state_scale(const MeasureState *state, const FullTotals *totals);

#endif
