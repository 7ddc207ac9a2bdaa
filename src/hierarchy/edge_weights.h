/* The weight of each edge. */
#ifndef HIERROLL_HIERARCHY_EDGE_WEIGHTS_H
#define HIERROLL_HIERARCHY_EDGE_WEIGHTS_H

#include "hierarchy/edges.h"

/* A numeric for each edge between two nodes, from the column that was read for `weight`. */
extern Datum *edge_weights(const EdgeSet *edges, const SqlExpr *weight, const KeyColumn *column);

#endif
