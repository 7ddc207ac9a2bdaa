/*
 * hierroll.chart: a stored measure in SVG. Parts of a whole are drawn as an icicle. That cannot
 * show signs and quantities, which take a waterfall, nor values that are no parts, which get plain
 * bars.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"

#include "pg/call.h"
#include "stored/measure_traits.h"
#include "stored/report/chart_plot.h"
#include "stored/report/svg.h"

/* More nodes than a column has boxes, since one whose children cancel out needs their room. */
#define MAX_OPENED 160

/* An icicle folds parts that are smaller than this share of the whole, so they may be negative. */
#define NEGLIGIBLE_SHARE 0.01

/*
 * Where values cancel out, or a node has none, it needs the room of its parts. If all are zero,
 * each leaf counts alike.
 */
static void
set_sizes(const Outline *outline)
{
	bool has_negatives = false;
	double largest = 0;

	for (int32 i = 0; i < outline->count; i++)
	{
		has_negatives |= outline->preorder[i]->amount < 0;
		largest = Max(largest, fabs(outline->preorder[i]->amount));
	}
	for (int32 i = outline->count - 1; i >= 0; i--)
	{
		OutlineNode *node = outline->preorder[i];

		node->size = largest > 0 ? fabs(node->amount) / largest : 1;
		if (has_negatives || largest == 0 || node->size == 0)
			node->size = fmax(node->size, size_of_children(node));
	}
}

static bool
needs_waterfall(const Outline *outline)
{
	double subtracted = 0;

	for (int32 i = 0; i < outline->count; i++)
		if (outline->preorder[i]->amount < 0 && outline->preorder[i]->parent->amount >= 0)
			subtracted += outline->preorder[i]->size;
	return outline->selection->measure->spec.weight != NULL ||
		   subtracted > NEGLIGIBLE_SHARE * size_of_children(outline->top);
}

/* Says what is measured, and where: under the one top, or else in the hierarchy. */
static const char *
title(const Outline *outline)
{
	const Selection *selection = outline->selection;
	const StoredMeasure *measure = selection->measure;
	const OutlineNode *top = outline->top->first_child;
	const char *notes = measure->unit;

	if (!measure_adds_up(measure))
		notes =
			notes ? psprintf("%s, %s", measure->spec.aggregate, notes) : measure->spec.aggregate;
	return svg_utf8(psprintf(
		"%s: %s%s%s", top && !top->next_sibling ? top->label : selection->stored->object->name,
		measure->type, notes ? psprintf(" (%s)", notes) : "", selection->group_text));
}

static text *
document(const Plot *plot, const char *heading)
{
	StringInfoData svg;

	initStringInfo(&svg);
	appendStringInfo(
		&svg,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%1$d\" height=\"%2$d\" "
		"viewBox=\"0 0 %1$d %2$d\" font-family=\"system-ui, Helvetica, Arial, sans-serif\" "
		"font-size=\"12\" fill=\"#1f2933\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		plot->width + 2 * MARGIN, HEADER_HEIGHT + plot->height + MARGIN);
	svg_text(&svg, " font-size=\"17\"" SVG_BOLD, MARGIN, 28, heading, plot->width * 0.66);
	svg_text(&svg, SVG_MUTED, MARGIN, 47,
			 psprintf("%s%s", plot->legend, plot->cut_short ? " Deeper levels are left out." : ""),
			 2 * plot->width);
	appendStringInfo(&svg, "\n%s</svg>", plot->svg.data);
	return cstring_to_text(svg.data);
}

static Datum
chart_job(FunctionCallInfo fcinfo)
{
	const Outline *outline = outline_read(fcinfo, (OutlineLimits){MAX_LEVELS_DRAWN, MAX_OPENED});
	bool as_parts = measure_has_shares(outline->selection->stored, outline->selection->measure);
	Plot plot = {.width = PLOT_WIDTH, .legend = "No nodes to show."};

	initStringInfo(&plot.svg);
	set_sizes(outline);
	if (outline->count > 0 && as_parts && !needs_waterfall(outline))
		plot_icicle(&plot, outline);
	else if (outline->count > 0)
		plot_bars(&plot, outline, as_parts);
	PG_RETURN_TEXT_P(document(&plot, title(outline)));
}

SQL_FUNCTION(hierroll_chart);
Datum
hierroll_chart(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, chart_job);
}
