/*
 * The rows of a hierarchy with valid_during: of its edges if it has any, else of its nodes. Here
 * nodes are numbered as read.
 */
#ifndef HIERROLL_HIERARCHY_HISTORY_H
#define HIERROLL_HIERARCHY_HISTORY_H

#include "hierarchy/edges.h"

typedef struct History
{
	const Validity *validity;
	KeyColumn *column;

	/* history_take_rows fills in the rest. */
	const EdgeSet *edges;
	Span *spans;
	int32 *children;	  /* NO_KEY for a row that belongs to no node */
	int32 *parents;		  /* as an Edge has them */
	Buckets rows_of_node; /* by their starts; a row that says nothing is in none */
	int32 *current;		  /* the children, with NO_KEY for a row that is not in the current tree */
	Moment next_change;	  /* the first start or end that is still to come */
} History;

extern History *history_select(const Validity *validity, KeyTable *rows);

/* Finds the current rows, and reports a node that has two parents at once. */
extern void history_take_rows(History *history, const EdgeSet *edges, const int32 *child_of_row,
							  const int32 *parent_of_row);

/* Has each node's details come from a row of the current tree. */
extern void history_choose_node_rows(const History *history, NodeIds *ids);

/* Adds a Problem for each gap between a node's rows, and for each row that ends too early. */
extern void history_list_gaps(const History *history, List **problems);

#endif
