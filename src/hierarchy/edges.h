/* From rows that name parents to distinct edges. Here nodes are numbered as read. */
#ifndef HIERROLL_HIERARCHY_EDGES_H
#define HIERROLL_HIERARCHY_EDGES_H

#include "forest/forest.h"
#include "hierarchy/ids.h"
#include "hierarchy/problem.h"

/* In edge_of_row, this marks a row that gives no edge. */
#define NO_EDGE (-1)

/* What the edges are made from. All the columns are freed. */
typedef struct EdgeSource
{
	const NodeIds *ids;
	const int32 *node_of_row; /* for the rows of the nodes; NO_KEY for a NULL id */
	List **problems;		  /* NULL if a problem is an error */
	bool is_weighted;
	struct History *history; /* NULL without valid_during */

	KeyColumn *children; /* NULL without an edge table */
	KeyColumn *parents;	 /* or paths, unless the id is the path */
	bool is_unsplit;	 /* the id is the path, and none holds the separator */

	/* These are the ids as those two are compared with them, or NULL if that changes nothing. */
	KeyColumn *ids_as_child;
	KeyColumn *ids_as_parent;
} EdgeSource;

typedef struct EdgeSet
{
	const NodeIds *ids;
	List **problems; /* NULL if a problem is an error */
	Edge *edges;
	int32 count;
	KeyMap *missing; /* the parent MISSING_NODE - n is its key n */
	int32 rows;
	int32 *edge_of_row; /* negative for a row that gives none; NULL if each row is an edge */
	bool has_self_rows;
	List *warnings;

	/* In a weighted hierarchy, this marks each node whose total lacks an edge. It may be NULL. */
	bool *lacks_edge;
} EdgeSet;

extern EdgeSet *edges_create(const EdgeSource *source);

/* The id or path of an edge's parent, for messages. */
extern char *edges_parent_text(const EdgeSet *edges, int32 edge);

/* The same for a parent as an Edge has it. The second puts it in quotes, or gives "none". */
extern char *edges_reference_text(const EdgeSet *edges, int32 parent);
extern const char *edges_quoted_parent(const EdgeSet *edges, int32 parent);

#endif
