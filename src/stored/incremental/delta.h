/* The compute step of an incremental refresh: by how much each stored row must change. */
#ifndef HIERROLL_STORED_INCREMENTAL_DELTA_H
#define HIERROLL_STORED_INCREMENTAL_DELTA_H

#include "stored/incremental/measure_state.h"
#include "stored/incremental/net_changes.h"

/* The changes to the rows of one measure. */
typedef struct MeasureDelta
{
	const MeasureState *state;
	int groups;
	int scale;				 /* of its stored sums */
	MeasureFinding *finding; /* that of the last refresh, to which the changes are applied */
	bool needs_recount;		 /* of its unplaced facts */

	/* A row has the node, the groups, and then the values of each additive part: c0, c1, ... */
	RowStore *rows;
} MeasureDelta;

typedef struct Deltas
{
	const char *full_reason; /* if it is set, the deltas are incomplete and must not be used */
	List *measures;			 /* of MeasureDelta, for those whose facts changed */
	List *findings;			 /* a MeasureFinding for every measure */
	int64 nodes;			 /* in the branch */
	int64 facts;			 /* added or removed */
} Deltas;

/* The position in a delta's row of the first of a part's values. */
static inline int
delta_part_column(const MeasureDelta *delta, StatePart part)
{
	Assert(part <= ADDITIVE_PARTS);
	return 1 + delta->groups + part * FACT_SETS;
}

/*
 * Rolls up the net changes, under the active snapshot. `scales` has one number for each of the
 * states. The result does not depend on the changes' memory.
 */
extern Deltas *deltas_compute(const RefreshPlan *plan, const List *states, const int32 *scales,
							  const Changes *changes);

/* Frees the rows. The counts stay. */
extern void deltas_end(Deltas *deltas);

/* These take a numeric. */
extern bool value_is_finite(Datum value);
extern bool value_is_zero(Datum value);

#endif
