/* Makes a timeline of a hierarchy's history, in the numbers of its current forest. */
#ifndef HIERROLL_HIERARCHY_DATED_EDGES_H
#define HIERROLL_HIERARCHY_DATED_EDGES_H

#include "forest/timeline.h"
#include "hierarchy/hierarchy.h"

/* `column` has each row's value of `weight`. Both are NULL without one. */
extern Timeline *timeline_of_history(const Hierarchy *hierarchy, const SqlExpr *weight,
									 const KeyColumn *column);

/* Gives the timeline an anchor for each row of the nodes, after those of the nodes themselves. */
extern void timeline_anchor_rows(const Hierarchy *hierarchy, Timeline *timeline);

/* Marks, by anchor, the marked nodes and all that were ever below one of them. */
extern bool *anchors_ever_below(const Hierarchy *hierarchy, const Timeline *timeline,
								const bool *nodes);

#endif
