/* Subtracts the rollups of one version from those of the other. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_DELTA_ROWS_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_DELTA_ROWS_H

#include "rollup/rollup.h"
#include "stored/incremental/measures/delta.h"

/* The rollups of one measure's facts concerned. */
typedef struct DeltaRollups
{
	Rollup *parts[VERSIONS][ROLLED_UP_PARTS]; /* NULL for a part that is not kept */

	/* The first of them, which counts unplaced facts as the measure does, and what it rolls up. */
	Rollup *leaders[VERSIONS];
	const Measure *leading_measures[VERSIONS];
} DeltaRollups;

/* Uses up the rollups' rows, and sets the delta's. Returns false if a value is NaN or infinite. */
extern bool delta_fill_rows(MeasureDelta *delta, Changes *changes, const HierarchyPair *pair,
							const DeltaRollups *rollups);

/* A query for one part's stored row of a node, given as SQL, with the groups of the row "delta". */
extern char *delta_stored_row_query(const MeasureDelta *delta, StatePart part, const char *node_id);

/* An empty store for the stored id and the groups, as c0, c1, ..., and an integer `place`. */
extern RowStore *delta_new_keys(const MeasureDelta *delta, Changes *changes);

/* These take a numeric. */
extern bool value_is_finite(Datum value);
extern bool value_is_zero(Datum value);

#endif
