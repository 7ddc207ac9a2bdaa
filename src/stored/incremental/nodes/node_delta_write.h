/* Brings the node table's rows of a region up to date. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_NODE_DELTA_WRITE_H
#define HIERROLL_STORED_INCREMENTAL_NODES_NODE_DELTA_WRITE_H

#include "stored/incremental/nodes/node_delta.h"

/*
 * Adds to `written` the number of rows that it changes. Returns NULL, or why the whole table must
 * be compared after all.
 */
extern const char *node_delta_write(const RefreshPlan *plan, Changes *changes,
									const NodeDelta *delta, int64 *written);

#endif
