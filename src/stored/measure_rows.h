/* The rows that measures have in a summary or a target. */
#ifndef HIERROLL_STORED_MEASURE_ROWS_H
#define HIERROLL_STORED_MEASURE_ROWS_H

#include "rollup/rollup.h"
#include "stored/difference.h"

/* The rows of one measure_type in one table. */
typedef struct Series
{
	Measure *measure;
	Difference *table;
	const char *type;
	Datum type_text;
	NullableDatum unit;
	Rollup *rollup; /* once it has been calculated in full */
} Series;

extern Series *series_create(Measure *measure, Difference *table, const char *type,
							 const char *unit);

/* Fills the table's fresh row, all but its groups. */
extern void series_fill_row(const Series *series, Datum node_id, const RollupRow *row);

/*
 * Compares a table, under the active snapshot, with those of the calculated series that belong in
 * it. If they are `complete`, rows of any other measure_type are extra.
 */
extern void measure_rows_compare(const Hierarchy *hierarchy, Difference *table,
								 const List *all_series, bool complete);

#endif
