/* The compute step of an incremental refresh: by how much each stored row must change. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_DELTA_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_DELTA_H

#include "stored/incremental/measures/measure_state.h"
#include "stored/incremental/nodes/node_delta.h"

/* The changes to the rows of one measure. */
typedef struct MeasureDelta
{
	const MeasureState *state;
	int groups;
	int scale;					/* of its stored sums */
	MeasureFinding *finding;	/* that of the last refresh, to which the changes are applied */
	bool needs_finding;			/* if not, the finding is left as it was */
	PeriodFinding last_periods; /* as the finding had them */
	const char *reason;			/* why it must be recalculated; the rest is then of no use */

	/*
	 * NULL if nothing concerns the measure. A row has the node's stored id, the groups, the values
	 * of each additive part, and the node's id now: c0, c1, ... An id is NULL if the node comes or
	 * goes. The values of PART_EXTREME are not added to the stored ones, but replace them.
	 *
	 * With periods, the tally has a row of its own, with NULL for the period. The rows of the
	 * periods repeat its values.
	 */
	RowStore *rows;
} MeasureDelta;

/* The nodes and the measures' rows last only as long as the changes. */
typedef struct Deltas
{
	const char *full_reason; /* if it is set, nothing else is */
	NodeDelta *nodes;		 /* NULL if they have not changed */
	List *measures;			 /* a MeasureDelta for each of the plan's */
	int64 nodes_read;
	int64 facts; /* added or removed */
} Deltas;

static inline const Timing *
delta_timing(const MeasureDelta *delta)
{
	return delta->state->shown->measure->timing;
}

/* The format has a %s for the measure. The first reason is the one that is kept. */
static inline void
delta_give_reason(MeasureDelta *delta, const char *format)
{
	if (delta->reason == NULL)
		delta->reason = psprintf(format, delta->state->shown->type);
}

/* The position in a delta's row of the first of a part's values. */
static inline int
delta_part_column(const MeasureDelta *delta, StatePart part)
{
	Assert(part <= ROLLED_UP_PARTS);
	return 1 + delta->groups + part * FACT_SETS;
}

static inline int
delta_new_id_column(const MeasureDelta *delta)
{
	return delta_part_column(delta, ROLLED_UP_PARTS);
}

/* Only a minimum or a maximum has these values: what the facts concerned gave before. */
static inline int
delta_earlier_extreme_column(const MeasureDelta *delta)
{
	return delta_new_id_column(delta) + 1;
}

/* Returns a delta without rows for each of the states. `scales` has a number for each. */
extern Deltas *deltas_create(const RefreshPlan *plan, const List *states, const int32 *scales);

/* Fills in those that have no reason yet, under the active snapshot. It writes nothing. */
extern void deltas_compute(const RefreshPlan *plan, Changes *changes, Deltas *deltas);

#endif
