/* Unfolds nodes that have several parents into an outline, with a row for each route. */
#ifndef HIERROLL_STORED_REPORT_OUTLINE_ROUTES_H
#define HIERROLL_STORED_REPORT_OUTLINE_ROUTES_H

#include "stored/report/outline.h"

/* Nodes are numbered from 1, in the order that siblings take. The parent of a top is 0. */
typedef struct OutlineEdge
{
	int32 parent;
	int32 child;
	Numeric weight;
} OutlineEdge;

typedef struct OutlineGraph
{
	OutlineNode *nodes; /* by number */
	int32 count;
	OutlineEdge *edges; /* they form no loop */
	Size edge_count;
} OutlineGraph;

/* Sets the outline's top and count, and sorts the edges. */
extern void outline_unfold(Outline *outline, OutlineGraph *graph, int32 max_depth);

#endif
