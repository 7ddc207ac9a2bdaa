/* Reads the nodes from the node table, which has them as they were at the last refresh. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_STORED_NODES_H
#define HIERROLL_STORED_INCREMENTAL_NODES_STORED_NODES_H

#include "stored/refresh_plan.h"

/* These conditions on the node table hold for the tops, and for the nodes on loops. */
#define IS_STORED_TOP "depth OPERATOR(pg_catalog.=) 0 OR depth IS NULL AND ancestors[1] IS NULL"
#define IS_STORED_ON_LOOP "depth IS NULL AND ancestors IS NULL"

/* A query for some columns of one node's row. The id is SQL, and qualifies its columns. */
extern char *stored_node_query(const RefreshPlan *plan, const char *columns, const char *id);

/* The names of the columns that have the parts of a composite id. */
extern List *stored_key_part_names(const RefreshPlan *plan);

/* A query for the keys of some rows of the node table, as a walk holds them. */
extern char *stored_keys_sql(const RefreshPlan *plan, const char *condition);

/* Whether the node table has all that these measures need of the nodes. */
extern bool node_table_suffices(const Shape *shape, const List *measures);

/* Whether it can at least tell which nodes their facts reach. It has no past ones. */
extern bool node_table_knows_ancestors(const Shape *shape, const List *measures);

/* The same hierarchy, as the node table has it. */
extern const Shape *node_table_shape(const RefreshPlan *plan);

/* Returns a measure of `shape` as one of `stand_in`, which is the node_table_shape of that. */
extern Measure *node_table_measure(const Shape *stand_in, const Shape *shape,
								   const Measure *measure);

#endif
