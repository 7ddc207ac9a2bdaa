/*
 * Nodes that are not just rows of the source: added parents, and ids that are paths. A part of the
 * source may lack such a node or spell it otherwise, so they are looked up in the node table.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_DERIVED_NODES_H
#define HIERROLL_STORED_INCREMENTAL_DERIVED_NODES_H

#include "stored/incremental/net_changes.h"

extern bool has_derived_nodes(const Shape *shape);

/* Whether the node table has all that these measures need of the nodes. */
extern bool node_table_suffices(const Shape *shape, const List *measures);

/* The same hierarchy, as the node table has it. */
extern const Shape *node_table_shape(const RefreshPlan *plan);

/*
 * Checks `spec` against `stand_in`, which is the node_table_shape of `shape` or a part of it, with
 * the links and the filter that `measure` has on `shape`.
 */
extern Measure *node_table_measure(const Shape *stand_in, const Shape *shape,
								   const Measure *measure, MeasureSpec spec);

/*
 * Whether the nodes are nothing but the paths in a table of facts. Its logged rows then show
 * whether they changed, so it needs no WATCH_SHAPE.
 */
extern bool nodes_are_paths_of_facts(const RefreshPlan *plan);

/* For such nodes: why the changed rows may have changed them, or NULL. */
extern const char *changed_paths_reason(const RefreshPlan *plan, const Changes *changes);

#endif
