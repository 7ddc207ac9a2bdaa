/*
 * The node table's column "weights": a JSON object with an entry for each weighted measure, such as
 * {"cost": {"parent": 4, "root": 16, "parents": [2, 4]}}.
 *
 * One column serves all measures, so that adding or dropping one leaves users' views alone.
 */
#ifndef HIERROLL_STORED_NODE_WEIGHTS_H
#define HIERROLL_STORED_NODE_WEIGHTS_H

#include "hierarchy/hierarchy.h"
#include "stored/difference.h"

/* The weight to parent_id, and 1 for a root. It is left out if that parent is missing. */
#define WEIGHT_TO_PARENT "parent"

/* The product of those up to the root. It is left out if there is none, or no numeric holds it. */
#define WEIGHT_TO_ROOT "root"

/* If a node has parents besides parent_id, the weights to all, in the order of its ancestors. */
#define WEIGHTS_TO_PARENTS "parents"

typedef struct NodeWeights NodeWeights;

/* The checked Measures that have a weight. */
extern List *weighted_measures(const StoredHierarchy *stored);

/*
 * Returns NULL if the table lacks the column. The entries of measures that the hierarchy was not
 * read with stay as they are stored, as their totals do.
 */
extern NodeWeights *node_weights_begin(const StoredHierarchy *stored, const Hierarchy *hierarchy,
									   const StoredTable *table);
extern void node_weights_take(NodeWeights *weights, int32 node, TableRow stored);

/*
 * `route` has the nodes from the top down to this one. `ancestors` has the ids of its ancestors as
 * they are stored, and is needed only with several parents.
 */
extern void node_weights_fill(NodeWeights *weights, int32 node, const int32 *route,
							  const Datum *ancestors, TableRow row);

/* Deletes a measure's entries, as the owner. */
extern void node_weights_remove(const StoredHierarchy *stored, const StoredMeasure *measure);

/* SQL for a part of an entry, as jsonb, given SQL for the column and for the measure's name. */
extern char *stored_weight_sql(const char *column, const char *measure_type, const char *part);

#endif
