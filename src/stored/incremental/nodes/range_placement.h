/* Gives branch ranges to the nodes of a region that are new or have moved, and to no others. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_RANGE_PLACEMENT_H
#define HIERROLL_STORED_INCREMENTAL_NODES_RANGE_PLACEMENT_H

#include "stored/incremental/nodes/node_delta.h"
#include "stored/incremental/nodes/range_room.h"
#include "stored/node_numbers.h"

/*
 * The numbers are the stored ones, and are changed in place. Returns NULL, or a gap that is too
 * narrow; the numbers are then of no use.
 */
extern const FullGap *ranges_place(const RefreshPlan *plan, const NodeDelta *delta,
								   NodeNumbers *numbers);

#endif
