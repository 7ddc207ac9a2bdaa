/* Subtracts the rollups of one version from those of the other. */
#ifndef HIERROLL_STORED_INCREMENTAL_DELTA_ROWS_H
#define HIERROLL_STORED_INCREMENTAL_DELTA_ROWS_H

#include "rollup/rollup.h"
#include "stored/incremental/delta.h"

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

/* A query for the stored row, in one part, of the row with the alias "delta". */
extern char *delta_stored_row_query(const MeasureDelta *delta, StatePart part);

/* These take a numeric. */
extern bool value_is_finite(Datum value);
extern bool value_is_zero(Datum value);

#endif
