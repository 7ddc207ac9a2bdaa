/* An enum in a source may be swapped for a new type, since that is the only way to lose a label. */
#ifndef HIERROLL_STORED_TYPE_SWAP_H
#define HIERROLL_STORED_TYPE_SWAP_H

#include "stored/stored_hierarchy.h"

/*
 * Gives stored columns the types that have replaced their enums, or else warns. Call it as the
 * owner, with the object open. `will_refill` allows it to lose rows, since all are about to be
 * made.
 */
extern void hierarchy_follow_swaps(const StoredHierarchy *stored, bool will_refill);

#endif
