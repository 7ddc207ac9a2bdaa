/* What the two ways of reading an outline share: parts of their SQL, and a row's conversion. */
#ifndef HIERROLL_STORED_REPORT_OUTLINE_ROWS_H
#define HIERROLL_STORED_REPORT_OUTLINE_ROWS_H

#include "stored/report/outline.h"

/* In this SQL, n is a row of the node table, and s its row of values. */
#define BROKEN_STATUS_SQL "CASE WHEN n.depth IS NULL THEN n.status END"

/* The condition that s has n's values of the selected measure and group. */
extern char *outline_values_condition(const Selection *selection, QueryInputs *inputs);

/* An ORDER BY list for siblings. */
extern char *outline_sibling_order(const Selection *selection, Oid nodes);

/* A query's rows begin with these columns. */
enum
{
	OUTLINE_LABEL,
	OUTLINE_STATUS, /* as BROKEN_STATUS_SQL gives it */
	OUTLINE_FIRST_VALUE,
	OUTLINE_COLUMNS = OUTLINE_FIRST_VALUE + FACT_SETS
};

/* Sets the node's label, values and amount. */
extern void outline_node_fill(OutlineNode *node, TupleTableSlot *row, bool is_top);

#endif
