/* Keeps a measure's count of unplaced facts true through an incremental refresh. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_DELTA_UNPLACED_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_DELTA_UNPLACED_H

#include "stored/incremental/measures/delta_rows.h"

/* Changes the delta's finding. Where the changes cannot tell, it reads all the facts. */
extern void delta_count_unplaced(const MeasureDelta *delta, const Shape *whole,
								 const HierarchyPair *pair, const DeltaRollups *rollups);

#endif
