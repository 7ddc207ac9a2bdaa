/* A hierarchy read from its tables: the forest, the ids, and what links facts to nodes. */
#ifndef HIERROLL_HIERARCHY_H
#define HIERROLL_HIERARCHY_H

#include "forest/forest.h"
#include "source/measure.h"

typedef struct Hierarchy
{
	const Shape *shape;
	const Forest *forest;
	struct NodeIds *ids;
	List *measures;	   /* of Measure */
	List *attachments; /* for each measure, its links and weights */
	struct NodeDetails *details;
} Hierarchy;

/*
 * Reads the nodes and edges once, under the active snapshot, into the current context, which
 * should be a job. `measures` are those that will be rolled up; `details` is a list of SqlExpr
 * over the nodes whose values are kept, from each node's first row.
 */
extern Hierarchy *hierarchy_read(const Shape *shape, List *measures, List *details);

/* Gives the one warning about orphans and loops, if there are any. */
extern void hierarchy_warn_if_broken(const Hierarchy *hierarchy);

/* Refuses a hierarchy deeper than hierroll.max_depth. Call it before listing ancestors. */
extern void hierarchy_check_depth(const Hierarchy *hierarchy);

/* Ids have the type of the shape's shown_id. They last as long as the hierarchy. */
extern Datum hierarchy_id(const Hierarchy *hierarchy, int32 node);

/* False for a root. Otherwise gives the parent's id, even if it is missing or lies on a loop. */
extern bool hierarchy_parent_id(const Hierarchy *hierarchy, int32 node, Datum *id);

/* Returns the node with that id, or NO_NODE. */
extern int32 hierarchy_find(const Hierarchy *hierarchy, Datum id);

/* The values last as long as the hierarchy. */
extern void hierarchy_details(const Hierarchy *hierarchy, int32 node, Datum *values, bool *nulls);

/* The weight on the edge to the node's nth parent, in the order of forest_parents. */
extern Datum hierarchy_weight(const Hierarchy *hierarchy, const Measure *measure, int32 node,
							  int nth);

/*
 * Finds the nodes that one fact row is linked to, given the values of every part of every key
 * in the measure's links. Returns how many; they are distinct, and last until the next call.
 */
extern int hierarchy_linked_nodes(const Hierarchy *hierarchy, const Measure *measure,
								  const Datum *links, const bool *nulls, const int32 **nodes);

#endif
