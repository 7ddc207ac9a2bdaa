/* From rows that name parents to distinct edges. Here nodes are numbered as read. */
#ifndef HIERROLL_HIERARCHY_EDGES_H
#define HIERROLL_HIERARCHY_EDGES_H

#include "forest/forest.h"
#include "hierarchy/ids.h"

typedef struct Problem
{
	const char *kind;
	const char *node_id; /* may be NULL */
	const char *detail;
} Problem;

typedef struct EdgeSet
{
	const NodeIds *ids;
	List **problems; /* NULL if a problem is an error */
	Edge *edges;
	int32 count;
	KeyMap *missing; /* the parent MISSING_NODE - n is its key n */
	int32 rows;
	int32 *edge_of_row; /* negative for a row that gives none; NULL if each row is an edge */
} EdgeSet;

/* `child_of_row` has each row's node, or NO_KEY. These free the column. */
extern EdgeSet *edges_from_parents(const NodeIds *ids, const int32 *child_of_row,
								   KeyColumn *parents, List **problems);
extern EdgeSet *edges_from_paths(const NodeIds *ids, const int32 *child_of_row, KeyColumn *paths,
								 List **problems);

/* A numeric for each edge between two nodes, from a column of one nullable numeric. */
extern Datum *edges_weights(const EdgeSet *edges, const KeyColumn *weights);

/* The id or path of an edge's parent, for messages. */
extern char *edges_parent_text(const EdgeSet *edges, int32 edge);

extern void add_problem(List **problems, Problem problem);

/* Adds to the list, or without one raises an error with that code and hint. */
extern void report_problem(List **problems, Problem problem, int code, const char *message,
						   const char *hint);

#endif
