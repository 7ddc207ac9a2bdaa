/*
 * The part of a hierarchy that some changed facts can reach: the nodes that they are linked to, and
 * all their ancestors. Rolling the facts up it gives what the whole hierarchy would.
 *
 * The nodes have not changed since the last refresh, so the node table knows the ancestors, and
 * the nodes and edges themselves are looked up in their own tables. Derived nodes are looked up in
 * the node table; where that lacks what a measure needs, the branch is the whole hierarchy.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_BRANCH_H
#define HIERROLL_STORED_INCREMENTAL_BRANCH_H

#include "stored/incremental/net_changes.h"

typedef struct Branch
{
	const Shape
		*shape; /* NULL if the node table lacks one of the nodes; its inputs hold the changes */
	const Shape *defined;
	const Shape *whole; /* that it is a part of: the defined shape, or that of the node table */
	RowStore *keys;		/* NULL if it is the whole */
} Branch;

/* The functions below, and reading the branch, need these settings. guc_scope_end ends them. */
extern GucScope branch_set_planner(void);

/* The measures are those whose facts changed. */
extern Branch branch_find(const RefreshPlan *plan, const Changes *changes, const List *measures);
extern void branch_end(Branch branch);

/* Checks `spec`, which is like that of a defined measure, against the branch's shape or its whole.
 */
extern Measure *branch_measure(const Branch *branch, const Shape *shape, const Measure *defined,
							   MeasureSpec spec);

/* A query for the ids of the nodes that the facts, at most `count` rows of a FROM item, link to. */
extern char *linked_nodes_query(const Shape *shape, const Measure *measure, const char *facts,
								int64 count, const QueryInputs *inputs);

#endif
