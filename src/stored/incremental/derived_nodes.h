/*
 * Nodes that are not just rows of the source: added parents, and ids that are paths. A part of the
 * source may lack such a node or spell it otherwise, so they are looked up in the node table.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_DERIVED_NODES_H
#define HIERROLL_STORED_INCREMENTAL_DERIVED_NODES_H

#include "stored/incremental/net_changes.h"

extern bool has_derived_nodes(const Shape *shape);

/* Whether the measure's nth link has the keys of nodes, which then need not have a row. */
extern bool link_names_id(const Shape *shape, const Measure *measure, int nth);

/* An added node takes another link_to from its id, but has no row that a lookup could find. */
extern bool links_hide_added_nodes(const Shape *shape, const Measure *measure);
extern bool plan_hides_added_nodes(const RefreshPlan *plan);

#define ADDED_NODE_IS_HIDDEN "no index leads from a link to an added node"

/* A query for the keys of some rows of the node table, as a walk holds them. */
extern char *stored_keys_sql(const RefreshPlan *plan, const char *condition);

/* Whether the measure takes nothing from a node's rows but its id: no weight, no other link_to. */
extern bool measure_needs_only_ids(const Shape *shape, const Measure *measure);

/* Whether the ids are paths, and neither the node table nor a measure takes more from the rows. */
extern bool nodes_are_just_paths(const RefreshPlan *plan);

/* Whether the node table has all that these measures need of the nodes. */
extern bool node_table_suffices(const Shape *shape, const List *measures);

/* Whether it can at least tell which nodes their facts reach. It has no past ones. */
extern bool node_table_knows_ancestors(const Shape *shape, const List *measures);

/* The same hierarchy, as the node table has it. */
extern const Shape *node_table_shape(const RefreshPlan *plan);

/* Returns a measure of `shape` as one of `stand_in`, which is the node_table_shape of that. */
extern Measure *node_table_measure(const Shape *stand_in, const Shape *shape,
								   const Measure *measure);

/*
 * Whether the nodes are nothing but the paths in a table of facts. Its logged rows then show
 * whether they changed, so it needs no WATCH_SHAPE.
 */
extern bool nodes_are_paths_of_facts(const RefreshPlan *plan);

/* For such nodes: false if the changed rows are on paths that were nodes, and still are. */
extern bool paths_may_have_changed(const RefreshPlan *plan, const Changes *changes);

/* The changed rows of the nodes' source, whichever watch has logged them. */
extern TableChanges *node_changes(const RefreshPlan *plan, const Changes *changes);

#endif
