/* The two forms of a chart, each of which draws what is below the heading. */
#ifndef HIERROLL_STORED_REPORT_CHART_PLOT_H
#define HIERROLL_STORED_REPORT_CHART_PLOT_H

#include "lib/stringinfo.h"

#include "stored/report/outline.h"

/* In pixels. */
#define MARGIN 16
#define HEADER_HEIGHT 60
#define PLOT_WIDTH 928

#define MAX_LEVELS_DRAWN 12

typedef struct Plot
{
	StringInfoData svg;
	int width;
	int height;
	const char *legend;
	bool cut_short; /* deeper levels are left out */
} Plot;

/* Both need each node's `size`. No part of an icicle that can be seen may be negative. */
extern void plot_icicle(Plot *plot, const Outline *outline);

/* With `as_parts` the bars form a waterfall. Otherwise each starts at zero, and has no share. */
extern void plot_bars(Plot *plot, const Outline *outline, bool as_parts);

static inline double
size_of_children(const OutlineNode *node)
{
	double sum = 0;

	for (const OutlineNode *child = node->first_child; child; child = child->next_sibling)
		sum += child->size;
	return sum;
}

#endif
