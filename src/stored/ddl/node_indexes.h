/* The node table's indexes besides its key. They are built when it has rows, which is faster. */
#ifndef HIERROLL_STORED_DDL_NODE_INDEXES_H
#define HIERROLL_STORED_DDL_NODE_INDEXES_H

#include "stored/stored_hierarchy.h"

/* Builds those that are missing. That keeps out writers, but no readers. */
extern void node_indexes_build(const StoredHierarchy *stored, Oid relid);

/* Whether indexes lead to the tops, and from each node to its children. */
extern bool node_indexes_lead_down(Oid relid);

/* These are for several parents. The prefix, such as "n.", goes before the node table's columns. */

/* SQL for the ids of all a node's parents. */
extern char *all_parents_sql(const char *prefix);

/* A condition that holds for all children of `parent` with another parent_id, and no stranger. */
extern char *shared_child_condition(const char *prefix, const char *parent);

/* Whether there is an index for that condition. */
extern bool node_index_finds_shared(Oid relid);

#endif
