/*
 * A hierarchy in memory, as flat arrays.
 *
 * Nodes are numbered in preorder of a spanning forest, so a parent comes before its children
 * and a subtree is a range of numbers. Nothing passes through a loop: a node on one has no
 * parents and no children here.
 */
#ifndef HIERROLL_FOREST_FOREST_H
#define HIERROLL_FOREST_FOREST_H

#include "forest/buckets.h"
#include "pg/spool.h"

#define NO_NODE (-1)
#define MISSING_NODE (-2)

typedef enum NodeStatus
{
	NODE_OK,
	NODE_ORPHAN,
	NODE_CYCLE
} NodeStatus;

/* A rollup shows this in place of "ok" where forest_is_incomplete holds. */
#define INCOMPLETE_STATUS "incomplete"

/* An edge as it was read. Its nodes are numbered in the order of reading. */
typedef struct Edge
{
	int32 child;
	int32 parent; /* NO_NODE makes the child a root; MISSING_NODE or less is no node */
} Edge;

/* For buckets_fill over one field of an array of edges. */
#define EDGE_STRIDE (sizeof(Edge) / sizeof(int32))

typedef struct NodeFlags
{
	uint8 status : 2; /* NodeStatus */
	uint8 on_loop : 1;
	uint8 is_leaf : 1;	  /* no node names it as parent */
	uint8 above_loop : 1; /* it is on no loop, but a descendant is */
} NodeFlags;

typedef struct Forest
{
	int32 count;
	int32 max_depth; /* of the spanning forest */
	int32 *parent;	 /* on the shortest route up, ties going to the lowest id; or NO_NODE */
	int32 *depth;	 /* steps to the top of its spanning tree */
	NodeFlags *flags;
	int32 *read_as; /* its number in the order of reading */
	int32 *edge;	/* the edge to its parent, or one that breaks its chain; -1 for a root */

	/* NULL unless a node has parents besides `parent`. */
	int32 *parents_start; /* node i's are parents[parents_start[i] .. parents_start[i + 1]) */
	int32 *parents;
	int32 *parent_edges;
	int32 *rank;	  /* lower for a node than for all its descendants */
	Buckets children; /* in their order, if there was a sorter */
} Forest;

/* Orders the ids of two nodes, numbered as read. */
typedef int (*CompareIds)(int32 a, int32 b, void *argument);

/*
 * Sorts the children of a node, or some tops for NO_NODE, all numbered as read. It is given a
 * node's children before the node itself.
 */
typedef struct SiblingSorter
{
	void (*sort)(int32 parent, int32 *children, int32 count, void *argument);
	void *argument;
} SiblingSorter;

/*
 * Edges must be distinct. A node without any is a root. Fills renumbered[] with the final number
 * of each node as read. The sorter may be NULL.
 */
extern Forest *forest_build(int32 count, const Edge *edges, int32 edge_count, CompareIds compare,
							void *argument, const SiblingSorter *sorter, int32 *renumbered);

extern const char *node_status_name(NodeStatus status);

/* All nodes, each before its descendants. If there was a sorter, they are in outline order. */
extern int32 *forest_by_rank(const Forest *forest);

extern Buckets forest_children(const Forest *forest);

/* These are for the spanning forest. The tops are the children of one more node, after the last. */
extern Buckets forest_children_and_tops(const Forest *forest);
extern int32 *forest_descendant_counts(const Forest *forest);

/* The copy has only each node's parents, which is enough to take in facts. */
extern void forest_send(const Forest *forest, Spool *spool);
extern Forest *forest_receive(Spool *spool);

/* A node's place in forest_by_rank. */
static inline int32
forest_rank(const Forest *forest, int32 node)
{
	return forest->rank ? forest->rank[node] : node;
}

/* The top of an orphaned branch, or a node on a loop, has no parent either but is no root. */
static inline bool
forest_is_root(const Forest *forest, int32 node)
{
	return forest->parent[node] == NO_NODE && forest->flags[node].status == NODE_OK;
}

/* Whether the node reaches a root, but its total lacks what lies on or below a loop beneath it. */
static inline bool
forest_is_incomplete(const Forest *forest, int32 node)
{
	return forest->flags[node].above_loop && forest->flags[node].status == NODE_OK;
}

/* The edge to a node's nth parent. */
static inline int32
forest_parent_edge(const Forest *forest, int32 node, int nth)
{
	return forest->parents ? forest->parent_edges[forest->parents_start[node] + nth]
						   : forest->edge[node];
}

/* All of a node's parents, in any kind of forest. */
static inline int
forest_parents(const Forest *forest, int32 node, const int32 **parents)
{
	if (forest->parents == NULL)
	{
		*parents = &forest->parent[node];
		return forest->parent[node] != NO_NODE;
	}
	*parents = &forest->parents[forest->parents_start[node]];
	return forest->parents_start[node + 1] - forest->parents_start[node];
}

#endif
