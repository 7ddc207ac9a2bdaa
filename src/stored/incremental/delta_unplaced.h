/* Keeps the count of a measure's unplaced facts true, from the changed facts alone. */
#ifndef HIERROLL_STORED_INCREMENTAL_DELTA_UNPLACED_H
#define HIERROLL_STORED_INCREMENTAL_DELTA_UNPLACED_H

#include "hierarchy/hierarchy.h"
#include "stored/incremental/delta.h"

/* Applies the changes to the delta's finding. `part` is any measure over them that the branch has.
 */
extern void delta_count_unplaced(MeasureDelta *delta, const Hierarchy *branch, const Measure *part);

/* Reads all the facts, in the rare case that a warning would otherwise lack its value or example.
 */
extern void delta_finish_unplaced(const MeasureDelta *delta, const Shape *whole);

#endif
