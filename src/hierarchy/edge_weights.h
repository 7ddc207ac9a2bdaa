/* The weight of each edge. */
#ifndef HIERROLL_HIERARCHY_EDGE_WEIGHTS_H
#define HIERROLL_HIERARCHY_EDGE_WEIGHTS_H

#include "hierarchy/edges.h"

/* A numeric for each edge between two nodes, from the column that was read for `weight`. */
extern Datum *edge_weights(const EdgeSet *edges, const SqlExpr *weight, const KeyColumn *column);

/* The checked weight in one row, which gives that edge. */
extern Datum row_weight(const EdgeSet *edges, Edge edge, const SqlExpr *weight,
						const KeyColumn *column, int32 row);

/* Reports two rows that give one edge at once, unless they may. */
extern void check_repeated_weight(const EdgeSet *edges, Edge edge, Datum earlier, Datum weight);

#endif
