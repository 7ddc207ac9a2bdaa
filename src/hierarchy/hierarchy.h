/* A hierarchy read from its tables: the forest, the ids, and what links facts to nodes. */
#ifndef HIERROLL_HIERARCHY_HIERARCHY_H
#define HIERROLL_HIERARCHY_HIERARCHY_H

#include "argument/measure.h"
#include "forest/flatten.h"
#include "forest/timeline.h"
#include "hierarchy/edges.h"
#include "hierarchy/links.h"

/* What one measure needs of the nodes. */
typedef struct Attachment
{
	const Measure *measure;
	Linker *linker;
	const Datum *weights; /* by edge; NULL without a weight */
	Linker *other_linker; /* NULL without a counterparty */

	/* NULL unless the facts climb the trees of their times. The linkers then give its anchors. */
	const Timeline *timeline;
} Attachment;

typedef struct Hierarchy
{
	const Shape *shape;
	const Forest *forest;
	NodeIds *ids;
	const EdgeSet *edges;
	const int32 *renumbered; /* the node that each became, by the order of reading */
	List *attachments;
	const KeyList *details;		   /* by row */
	const struct History *history; /* NULL without valid_during; all else is the current tree */

	/* If not NULL, just these nodes are checked and flattened. Their ancestors are among them. */
	const bool *wanted;
} Hierarchy;

/*
 * Reads the nodes and edges once, under the active snapshot, into the current context, which
 * should be a job. `measures` are those that will be rolled up; `details` is a list of SqlExpr
 * over the nodes whose values are kept, from each node's first row.
 */
extern Hierarchy *hierarchy_read(const Shape *shape, List *measures, List *details);

/* Raises the error that missing_parents => 'error' asks for, as hierarchy_read does. */
extern void hierarchy_refuse_breaks(const Hierarchy *hierarchy);

/* Returns a Problem for all that hierarchy_read would refuse or warn about. */
extern List *hierarchy_problems(const Shape *shape);

/*
 * The number of nodes with the status orphan or cycle, which every node on a loop has, and of those
 * whose weighted total lacks an edge.
 */
extern int32 hierarchy_broken_nodes(const Hierarchy *hierarchy);

/* Gives one warning about orphans and loops, and one for each other kind of doubtful row. */
extern void hierarchy_warn_if_broken(const Hierarchy *hierarchy);

/* Refuses a route longer than hierroll.max_depth. Call it before listing ancestors. */
extern void hierarchy_check_depth(const Hierarchy *hierarchy);
extern void check_depth(int32 depth);

/* Starts to list the routes. Refuses a hierarchy that is too deep or has too many of them. */
extern Flatten *hierarchy_flatten(const Hierarchy *hierarchy);

/* Ids have the type of the shape's shown_id. They last as long as the hierarchy. */
extern Datum hierarchy_id(const Hierarchy *hierarchy, int32 node);

/* Where the id is the path, the node's own segment of it, made in the current context. */
extern text *hierarchy_last_segment(const Hierarchy *hierarchy, int32 node);

/*
 * Gives the id of the parent that the node's row names. Returns false for a root, and for a missing
 * parent whose id hierarchy_missing_parent cannot give.
 */
extern bool hierarchy_parent_id(const Hierarchy *hierarchy, int32 node, Datum *id);

/* The parent that the node's row names: a node, even on a loop; NO_NODE; or MISSING_NODE. */
extern int32 hierarchy_named_parent(const Hierarchy *hierarchy, int32 node);

/*
 * The id of a missing parent in the cast's type, made in the current context. False if only its
 * path is known, or if it does not fit that type.
 */
extern bool hierarchy_missing_parent(const Hierarchy *hierarchy, int32 node, TextCast *cast,
									 Datum *id);

/* Returns the node with that id, or NO_NODE. */
extern int32 hierarchy_find(const Hierarchy *hierarchy, Datum id);

/* The values last as long as the hierarchy. */
extern void hierarchy_details(const Hierarchy *hierarchy, int32 node, Datum *values, bool *nulls);

extern const Attachment *hierarchy_attachment(const Hierarchy *hierarchy, const Measure *measure);

/* The weight on the edge to the node's nth parent, in the order of forest_parents. */
extern Datum hierarchy_weight(const Hierarchy *hierarchy, const Measure *measure, int32 node,
							  int nth);

/*
 * Finds the nodes that one fact row is linked to, given the values of every part of every key
 * in the measure's links. Returns how many; they are distinct, and last until the next call.
 */
extern int hierarchy_linked_nodes(const Hierarchy *hierarchy, const Measure *measure,
								  const Datum *links, const bool *nulls, const int32 **nodes);

/*
 * Marks all that the marked nodes lead to, loops included. The nth step leads from from[n * stride]
 * to to[n * stride], which are numbered as read, or negative for no node.
 */
extern void hierarchy_mark_reached(const Hierarchy *hierarchy, const int32 *from, const int32 *to,
								   int stride, int32 steps, bool *marked);

/* When the current tree next changes by itself, on the clock of valid_during; or OPEN_END. */
extern Moment hierarchy_next_change(const Hierarchy *hierarchy);

#endif
