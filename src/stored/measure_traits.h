/* What may be worked out from a measure's stored totals, for the views and the pictures alike. */
#ifndef HIERROLL_STORED_MEASURE_TRAITS_H
#define HIERROLL_STORED_MEASURE_TRAITS_H

#include "stored/stored_hierarchy.h"

/* Whether totals can be added and subtracted, which gives an additive_value. Needs no check. */
extern bool measure_adds_up(const StoredMeasure *measure);

/* Whether a node's total is a part of its parent's. Needs no check. */
extern bool measure_has_shares(const StoredHierarchy *stored, const StoredMeasure *measure);

/*
 * Whether each total is the node's own value plus what its children pass up, whatever the data.
 * Both the hierarchy and the measure must be checked.
 */
extern bool total_is_own_plus_children(const StoredHierarchy *stored, const StoredMeasure *measure);

#endif
