/*
 * Draws an indented statement with a bar in each row. In a waterfall, a node's children start where
 * it starts, each goes on where the last one ended, and together they end where it ends.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "stored/report/chart_captions.h"
#include "stored/report/chart_plot.h"
#include "stored/report/outline_rows.h"
#include "stored/report/svg.h"

/* About so many rows fit a page. */
#define MAX_ROWS 48
#define MAX_CHILD_ROWS 20
#define MIN_CHILD_ROWS 5 /* of a node that has more children than rows */

/* In pixels. */
#define ROW_HEIGHT 20
#define BAR_HEIGHT 12
#define INDENT 14
#define GAP 20
#define MAX_LABEL_WIDTH 360
#define MAX_VALUE_WIDTH 200
#define PERCENT_WIDTH 84

#define ADDED_COLOR "#2f7fb8"
#define SUBTRACTED_COLOR "#d4553f"

/* A node, or a part of its parent's total that is no single child's. */
typedef struct Row
{
	const char *label;
	const char *value;
	const char *percent;
	int32 level;
	double start;
	double amount;
	bool is_node;
	bool is_opened;
} Row;

typedef struct Bars
{
	bool as_parts;
	List *opened; /* of OutlineNode */
	List *shown;  /* of OutlineNode */
	List *rows;
	bool cut_short;
	bool has_negatives;

	/* Where the columns end, and the bars' axis. */
	double label_end;
	double value_end;
	double percent_end;
	double zero;
	double pixels_per_unit;
} Bars;

static List *
children_of(const OutlineNode *node)
{
	List *children = NIL;

	for (OutlineNode *child = node->first_child; child != NULL; child = child->next_sibling)
		children = lappend(children, child);
	return children;
}

/* Parts go by their size. Other values have none, so the upper levels come first. */
static OutlineNode *
take_most_telling(const Bars *bars, List **nodes)
{
	OutlineNode *best = linitial(*nodes);
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, *nodes)
		if (bars->as_parts && ((OutlineNode *) lfirst(cell))->size > best->size)
			best = lfirst(cell);
	*nodes = list_delete_ptr(*nodes, best);
	return best;
}

static bool
has_own_row(const Bars *bars, const OutlineNode *node)
{
	return bars->as_parts && node->level >= 0 && !node->nulls[OWN_FACTS] &&
		   outline_number(node->values[OWN_FACTS]) != 0;
}

/* Opens one node after another, for as long as there is room for its children. */
static void
choose_nodes(Bars *bars, OutlineNode *top)
{
	List *closed = list_make1(top);
	int room = MAX_ROWS;

	while (closed != NIL)
	{
		OutlineNode *node = take_most_telling(bars, &closed);
		List *children = children_of(node);
		int count = list_length(children);
		int rows = Min(Min(count, MAX_CHILD_ROWS), room - has_own_row(bars, node));

		if (count == 0)
			continue;
		if (rows < Min(count, MIN_CHILD_ROWS) || node->level + 1 == MAX_LEVELS_DRAWN)
		{
			bars->cut_short = true;
			continue;
		}
		room -= rows + has_own_row(bars, node);
		bars->opened = lappend(bars->opened, node);
		for (int i = rows < count; i < rows; i++)
		{
			closed = lappend(closed, take_most_telling(bars, &children));
			bars->shown = lappend(bars->shown, llast(closed));
		}
	}
}

/* Returns where the next sibling starts. */
static double
add_row(Bars *bars, Row row, const OutlineNode *parent)
{
	Row *copy = palloc(sizeof(Row));

	row.level = parent->level + 1;
	row.percent = bars->as_parts ? percent_caption(row.amount, parent->amount) : "";
	*copy = row;
	bars->has_negatives |= row.amount < 0;
	bars->rows = lappend(bars->rows, copy);
	return bars->as_parts && row.level > 0 ? row.start + row.amount : 0;
}

/* Values that are no parts have no sum, so their row just says how many are left out. */
static double
add_others_row(Bars *bars, const OutlineNode *parent, double start)
{
	Row others = {.value = "", .start = start};
	Numeric sum = int64_to_numeric(0);
	int32 count = 0;

	for (const OutlineNode *child = parent->first_child; child; child = child->next_sibling)
	{
		CHECK_FOR_INTERRUPTS();
		if (list_member_ptr(bars->shown, child))
			continue;
		count++;
		if (!bars->as_parts || child->nulls[ALL_FACTS])
			continue;
		others.amount += child->amount;
		sum = numeric_add_opt_error(sum, counted_value(child, ALL_FACTS), NULL);
	}
	if (count == 0)
		return start;
	others.label = others_caption(count);
	if (bars->as_parts)
		others.value = value_caption(sum, parent->first_child);
	return add_row(bars, others, parent);
}

/* Children may share facts, or be hidden by a policy. This row makes the column add up. */
static void
add_remainder_row(Bars *bars, const OutlineNode *parent, double start)
{
	Numeric rest = counted_value(parent, CHILD_FACTS);
	Row row = {"shared or hidden", .start = start};

	for (const OutlineNode *child = parent->first_child; child && rest; child = child->next_sibling)
	{
		CHECK_FOR_INTERRUPTS();
		if (!child->nulls[ALL_FACTS])
			rest = numeric_sub_opt_error(rest, counted_value(child, ALL_FACTS), NULL);
	}
	row.amount = rest ? outline_number(NumericGetDatum(rest)) : 0;
	if (row.amount == 0)
		return;
	row.value = value_caption(rest, parent);
	add_row(bars, row, parent);
}

/* Recurses at most MAX_LEVELS_DRAWN deep. */
static void
add_rows_below(Bars *bars, const OutlineNode *parent, double start)
{
	if (has_own_row(bars, parent))
	{
		Numeric own = counted_value(parent, OWN_FACTS);

		start = add_row(bars,
						(Row){"own amount", value_caption(own, parent), .start = start,
							  .amount = outline_number(NumericGetDatum(own))},
						parent);
	}
	for (const OutlineNode *child = parent->first_child; child; child = child->next_sibling)
	{
		Row row = {.start = start, .amount = child->amount, .is_node = true};

		if (!list_member_ptr(bars->shown, child))
			continue;
		row.label = label_caption(child);
		row.value = value_caption(counted_value(child, ALL_FACTS), child);
		row.is_opened = list_member_ptr(bars->opened, child);
		start = add_row(bars, row, parent);
		if (row.is_opened)
			add_rows_below(bars, child, row.start);
	}
	start = add_others_row(bars, parent, start);
	if (bars->as_parts && parent->level >= 0)
		add_remainder_row(bars, parent, start);
}

static void
fit_columns(Bars *bars)
{
	double labels = 0;
	double values = 0;
	double lowest = 0;
	double highest = 0;
	double left;
	ListCell *cell;

	foreach (cell, bars->rows)
	{
		const Row *row = lfirst(cell);

		labels = fmax(labels, row->level * INDENT + svg_text_width(row->label) + GAP);
		values = fmax(values, strlen(row->value) * DIGIT_WIDTH);
		lowest = fmin(lowest, fmin(row->start, row->start + row->amount));
		highest = fmax(highest, fmax(row->start, row->start + row->amount));
	}
	bars->label_end = MARGIN + fmin(labels, MAX_LABEL_WIDTH);
	bars->value_end = bars->label_end + GAP + fmin(values, MAX_VALUE_WIDTH);
	bars->percent_end = bars->value_end + (bars->as_parts ? PERCENT_WIDTH : 0);
	left = bars->percent_end + GAP;
	bars->zero = left;
	if (highest - lowest > 1e-300 && isfinite(highest - lowest))
	{
		bars->pixels_per_unit = (MARGIN + PLOT_WIDTH - left) / (highest - lowest);
		bars->zero -= lowest * bars->pixels_per_unit;
	}
}

/* A subtotal is solid, and what it is made of is lighter. */
static void
draw_row(const Bars *bars, StringInfo svg, const Row *row, double top)
{
	const char *style = row->is_opened ? SVG_BOLD
						: row->is_node ? ""
									   : SVG_MUTED " font-style=\"italic\"";
	double x = MARGIN + row->level * INDENT;
	double y = top + ROW_HEIGHT / 2 + 4;

	appendStringInfoString(svg, "<g>");
	svg_title(svg, row->label, row->value, row->percent);
	appendStringInfo(svg, "<path d=\"M%d %.1fh%d\" stroke=\"%s\"/>", MARGIN, top + 0.5, PLOT_WIDTH,
					 row->level == 0 ? "#9aa5b1" : "#eceff2");
	if (row->amount != 0 && bars->pixels_per_unit > 0)
		appendStringInfo(
			svg, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" fill=\"%s\"%s/>",
			bars->zero + (row->start + fmin(row->amount, 0)) * bars->pixels_per_unit,
			top + (ROW_HEIGHT - BAR_HEIGHT) / 2, fmax(fabs(row->amount) * bars->pixels_per_unit, 1),
			BAR_HEIGHT, row->amount < 0 ? SUBTRACTED_COLOR : ADDED_COLOR,
			row->is_opened ? "" : " fill-opacity=\"0.55\"");
	svg_text(svg, style, x, y, row->label, bars->label_end - x);
	svg_text(svg, psprintf("%s" SVG_RIGHT, style), bars->value_end, y, row->value, MAX_VALUE_WIDTH);
	svg_text(svg, SVG_MUTED SVG_RIGHT, bars->percent_end, y, row->percent, PERCENT_WIDTH);
	appendStringInfoString(svg, "</g>\n");
}

static void
draw_key(StringInfo svg, double x, const char *color, const char *meaning)
{
	appendStringInfo(svg, "<rect x=\"%.0f\" y=\"%d\" width=\"10\" height=\"10\" fill=\"%s\"/>", x,
					 HEADER_HEIGHT + 5, color);
	svg_text(svg, SVG_MUTED, x + 15, HEADER_HEIGHT + 14, meaning, PLOT_WIDTH);
}

void
plot_bars(Plot *plot, const Outline *outline, bool as_parts)
{
	Bars bars = {as_parts};
	int top = HEADER_HEIGHT + (as_parts ? ROW_HEIGHT + 2 : 0);
	ListCell *cell;

	choose_nodes(&bars, outline->top);
	add_rows_below(&bars, outline->top, 0);
	fit_columns(&bars);
	plot->width = PLOT_WIDTH;
	plot->height = top - HEADER_HEIGHT + list_length(bars.rows) * ROW_HEIGHT;
	plot->cut_short = bars.cut_short;
	plot->legend =
		as_parts
			? "Each row is a node's total as it counts toward the top, with its parts below it."
			: "Each row is the figure for a node's whole branch. The rows do not add up.";
	if (!as_parts && outline->selection->measure->spec.weight != NULL)
		plot->legend =
			"Each row is a node's total times today's weights up to the top. The rows do not add up.";
	if (as_parts)
		svg_text(&plot->svg, SVG_MUTED SVG_RIGHT, bars.percent_end, HEADER_HEIGHT + 14, "of parent",
				 PERCENT_WIDTH);
	if (as_parts && bars.has_negatives)
	{
		draw_key(&plot->svg, bars.percent_end + GAP, ADDED_COLOR, "adds");
		draw_key(&plot->svg, bars.percent_end + GAP + 64, SUBTRACTED_COLOR, "subtracts");
	}
	appendStringInfo(&plot->svg, "<path d=\"M%.1f %dV%d\" stroke=\"#9aa5b1\"/>\n", bars.zero, top,
					 HEADER_HEIGHT + plot->height);
	foreach (cell, bars.rows)
		draw_row(&bars, &plot->svg, lfirst(cell), top + foreach_current_index(cell) * ROW_HEIGHT);
}
