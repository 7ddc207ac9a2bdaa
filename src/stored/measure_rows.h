/* The rows that measures have in a summary, a target or a state table. */
#ifndef HIERROLL_STORED_MEASURE_ROWS_H
#define HIERROLL_STORED_MEASURE_ROWS_H

#include "stored/difference.h"
#include "stored/totals.h"

/* Fills a row of the series' table, all but its groups. */
extern void series_fill_row(const Series *series, Datum node_id, const RollupRow *row,
							TableRow fresh);

/* A query for the series' stored row of one node and group, which are given as SQL. */
extern char *series_row_query(const Series *series, const char *node_id, const List *groups);

/*
 * Compares a table, under the active snapshot, with the series that belong in it. If the plan has
 * all measures, the rows of any other measure_type are extra.
 */
extern void measure_rows_compare(const FullTotals *totals, Difference *difference);

#endif
