/* The columns that a stored hierarchy gives its tables. */
#ifndef HIERROLL_STORED_TABLE_LAYOUT_H
#define HIERROLL_STORED_TABLE_LAYOUT_H

#include "registry/owned_column.h"
#include "stored/stored_hierarchy.h"

/* The order of node_table_columns. After the levels come the hierarchy's details. */
typedef enum NodeColumn
{
	NODE_COLUMN_ID,
	NODE_COLUMN_PARENT_ID,
	NODE_COLUMN_LABEL,
	NODE_COLUMN_DEPTH,	 /* int4; NULL unless the status is ok */
	NODE_COLUMN_ROOT_ID, /* NULL unless ok */
	NODE_COLUMN_IS_LEAF,
	NODE_COLUMN_STATUS,
	NODE_COLUMN_ANCESTORS,	/* nearest first, without the node; NULL only on a loop */
	NODE_COLUMN_DISTANCES,	/* int4[], one for each ancestor; NULL without several_parents */
	NODE_COLUMN_LABEL_PATH, /* /root/.../node; NULL unless ok */
	NODE_COLUMN_FIRST_LEVEL /* NULL unless ok */
} NodeColumn;

/* The order of measure_table_columns. The values are in the order of FactSet. */
typedef enum SummaryColumn
{
	SUMMARY_COLUMN_NODE_ID,
	SUMMARY_COLUMN_TYPE,
	SUMMARY_COLUMN_UNIT,
	SUMMARY_COLUMN_FIRST_VALUE,
	SUMMARY_COLUMN_FIRST_GROUP = SUMMARY_COLUMN_FIRST_VALUE + FACT_SETS
} SummaryColumn;

/*
 * Lists of OwnedColumn, for a checked hierarchy and measure. A NULL measure stands for the summary.
 * Go by name: a table may hold them in another order, and beside columns that a user added.
 */
extern List *node_table_columns(const StoredHierarchy *stored);
extern List *measure_table_columns(const StoredHierarchy *stored, const StoredMeasure *measure);

/* The node table's last columns, which give way to users' names (give_way.h). */
extern List *node_table_later_columns(const StoredHierarchy *stored, bool with_ranges);

/* One of them: where it is not NULL, the report views show it in place of the node's status. */
#define TOTAL_STATUS_COLUMN "total_status"

/* Another, which a hierarchy has if it has order_by. */
#define SORT_ORDER_COLUMN "sort_order"

/* Two more, which a tree may have (branch_range.h). These are just them. */
#define BRANCH_START_COLUMN "branch_start"
#define BRANCH_END_COLUMN "branch_end"
extern List *branch_range_columns(void);

/* The last, which comes with the first weighted measure and then stays (node_weights.h). */
#define WEIGHTS_COLUMN "weights"
extern OwnedColumn *weights_column(void);

/* A report view adds these columns. The second two give way to users' names. */
extern List *share_columns(void);
extern List *statement_columns(void);

#endif
