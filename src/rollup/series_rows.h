/*
 * Gives a fold's rows where they are not those of a plain rollup: for every period of a range,
 * added up over periods, or in the nodes of the current forest although the fold ran over pieces.
 */
#ifndef HIERROLL_ROLLUP_SERIES_ROWS_H
#define HIERROLL_ROLLUP_SERIES_ROWS_H

#include "rollup/routing.h"

typedef struct SeriesRows SeriesRows;

typedef struct SeriesSource
{
	Fold *fold; /* finished */
	const Forest *forest;
	const Routing *routing;
	bool is_grouped;
	int32 series_count;
	PeriodRange range; /* if there are periods */
	int scale;		   /* that weighted values are shown with at least; else ANY_SCALE */
} SeriesSource;

/* Refuses more groups than can be numbered. */
extern void check_group_count(int32 series_count, PeriodRange range);

extern SeriesRows *series_rows_create(const SeriesSource *source);

/* As fold_next and fold_row. Groups are numbered by series, and within each by period. */
extern bool series_rows_next(SeriesRows *rows, RollupRow *row);
extern void series_rows_of(const SeriesRows *rows, int32 node, RollupRow *row);

#endif
