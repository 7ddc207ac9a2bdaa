/*
 * Nodes that are not just rows of the source: added parents, and ids that are paths. A part of the
 * source may lack such a node or spell it otherwise, so they are looked up in the node table.
 */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_DERIVED_NODES_H
#define HIERROLL_STORED_INCREMENTAL_NODES_DERIVED_NODES_H

#include "stored/refresh_plan.h"

extern bool has_derived_nodes(const Shape *shape);

/* Whether the measure's nth link has the keys of nodes, which then need not have a row. */
extern bool link_names_id(const Shape *shape, const Measure *measure, int nth);

/* An added node takes another link_to from its id, but has no row that a lookup could find. */
extern bool links_hide_added_nodes(const Shape *shape, const Measure *measure);
extern bool plan_hides_added_nodes(const RefreshPlan *plan);

#define ADDED_NODE_IS_HIDDEN "no index leads from a link to an added node"

/* Whether the measure takes nothing from a node's rows but its id: no weight, no other link_to. */
extern bool measure_needs_only_ids(const Shape *shape, const Measure *measure);

/* Whether the ids are paths, and neither the node table nor a measure takes more from the rows. */
extern bool nodes_are_just_paths(const RefreshPlan *plan);

/*
 * Whether the nodes are nothing but the paths in a table of facts. Its logged rows then show
 * whether they changed, so it needs no WATCH_SHAPE.
 */
extern bool nodes_are_paths_of_facts(const RefreshPlan *plan);

#endif
