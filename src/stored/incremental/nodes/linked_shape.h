/*
 * The part of a hierarchy that some facts reach: the nodes that they are linked to, and all their
 * ancestors. Rolling the facts up it gives what the whole hierarchy would.
 *
 * The node table knows the ancestors of the nodes that have not moved since the last refresh. Where
 * it lacks what a measure needs, such as weights, the nodes and edges are looked up in their own
 * tables. Derived nodes cannot be, and then the part is the whole.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_LINKED_SHAPE_H
#define HIERROLL_STORED_INCREMENTAL_NODES_LINKED_SHAPE_H

#include "stored/incremental/nodes/hierarchy_pair.h"

/* Some rows of a measure's facts. */
typedef struct LinkedRows
{
	const Measure *measure;
	const char *rows; /* a FROM item without an alias */
	int64 count;	  /* at most */
} LinkedRows;

typedef struct LinkedShape
{
	const Shape *shape; /* NULL if the node table lacks one of the nodes */
	const Shape *defined;
	const Shape *whole; /* that it is a part of: the defined shape, or that of the node table */
} LinkedShape;

/* A part of a shape, with these FROM items as its nodes and any edges. They have no alias. */
extern Shape *shape_over_rows(const Shape *whole, const Changes *changes, const char *nodes,
							  const char *edges);

/* Totals do not depend on the order of siblings, which then need not be sorted. */
extern Shape *shape_without_order(const Shape *shape);

/* For when no node has moved. `linked` is a list of LinkedRows. */
extern LinkedShape linked_shape_find(const RefreshPlan *plan, Changes *changes, const List *linked);

/*
 * For when nodes have moved: sets a shape for each version, with the region's nodes as well. The
 * node table must suffice for the measures, and no node may be derived, or broken in any version.
 */
extern LinkedShape linked_shape_with_region(const RefreshPlan *plan, Changes *changes,
											const List *linked, const HierarchyPair *region,
											const Shape *shapes[VERSIONS]);

/* Returns a measure of the defined shape as one of the part, and of its whole. */
extern const Measure *linked_shape_measure(const LinkedShape *found, const Measure *defined);

/* A query for the ids of the nodes that a list of LinkedRows link to. */
extern char *linked_nodes_query(const Shape *shape, const List *linked, const QueryInputs *inputs);

/* A query for some columns of the rows of those nodes that one link leads to. */
extern char *nodes_of_link_query(const Shape *shape, const LinkedRows *linked, int nth,
								 const char *columns, const QueryInputs *inputs);

#endif
