/* The node table's indexes besides its key. They are built when it has rows, which is faster. */
#ifndef HIERROLL_STORED_DDL_NODE_INDEXES_H
#define HIERROLL_STORED_DDL_NODE_INDEXES_H

#include "stored/stored_hierarchy.h"

/* Builds those that are missing. That keeps out writers, but no readers. */
extern void node_indexes_build(const StoredHierarchy *stored, Oid relid);

/* Whether indexes lead to the tops, and from each node to its children. */
extern bool node_indexes_lead_down(Oid relid);

#endif
