/* What the two ways of reading an outline share: parts of their SQL, and a row's conversion. */
#ifndef HIERROLL_STORED_REPORT_OUTLINE_ROWS_H
#define HIERROLL_STORED_REPORT_OUTLINE_ROWS_H

#include "stored/report/outline.h"

/* In this SQL, n is a row of the node table, and s its row of values. */
#define BROKEN_STATUS_SQL "CASE WHEN n.depth IS NULL THEN n.status END"

/* The condition that s has n's values of the selected measure and group. */
extern char *outline_values_condition(const Selection *selection, QueryInputs *inputs);

/* An ORDER BY list for siblings, given SQL for the total. */
extern char *outline_sibling_order(const Selection *selection, Oid nodes, const char *total);

/* A select item over the node table that gives "weights", and a comma. */
extern char *outline_weights_item(const Selection *selection, Oid nodes);

/* SQL for n's weight in that, to parent_id or to the parent at that place in its ancestors. */
extern char *outline_weight_sql(const Selection *selection, const char *place, QueryInputs *inputs);

/* A query's rows begin with these columns. */
enum
{
	OUTLINE_LABEL,
	OUTLINE_STATUS, /* as BROKEN_STATUS_SQL gives it */
	OUTLINE_WEIGHT,
	OUTLINE_FIRST_VALUE,
	OUTLINE_COLUMNS = OUTLINE_FIRST_VALUE + FACT_SETS
};

/* Sets the node's label, values and total, as for a top. */
extern void outline_node_fill(OutlineNode *node, TupleTableSlot *row, bool is_top);

/* A copy of the row's weight, as an OutlineNode has it. */
extern Numeric outline_row_weight(Outline *outline, TupleTableSlot *row);
extern void outline_node_set_weight(OutlineNode *node, Numeric weight);

/* Gives 0 for a numeric that is not finite as a double. */
extern double outline_number(Datum numeric);

#endif
