/* What a stored hierarchy reads. Only the measures that have been checked count. */
#ifndef HIERROLL_STORED_SOURCES_H
#define HIERROLL_STORED_SOURCES_H

#include "stored/stored_hierarchy.h"

/* Lists of SqlExpr: all that is evaluated over the nodes, over the edges, and over some facts. */
extern List *node_expressions(const StoredHierarchy *stored);
extern List *edge_expressions(const StoredHierarchy *stored);
extern List *fact_expressions(const Measure *measure);

/* A SELECT of such a list. The filter may be NULL. */
extern char *scope_query(const Scope *scope, const List *expressions, const SqlExpr *filter);

/*
 * Whether a measure's weight or link_to, which are read along with the nodes, may depend on the
 * table. Any function that is not built in is taken to read it.
 */
extern bool attachment_may_read(const Shape *shape, const Measure *measure, Oid relid);

/*
 * Locks every table that will be read, behind views and partitioned tables too, and returns their
 * OIDs for check_snapshot_covers. Without apply_policies, it is an error if a row-level policy
 * applies to one of them.
 */
extern List *sources_lock(const StoredHierarchy *stored);

/* The same, whatever the policies. */
extern List *sources_list(const StoredHierarchy *stored);

/* Returns SELECTs that together read all the rows and columns that a refresh would. */
extern List *source_queries(const StoredHierarchy *stored);

#endif
