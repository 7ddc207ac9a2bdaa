/*
 * Draws parts of a whole. Levels run from left to right, which leaves room for long labels, and a
 * box's height is its share.
 */
#include "postgres.h"

#include <math.h>

#include "stored/report/chart_captions.h"
#include "stored/report/chart_plot.h"
#include "stored/report/svg.h"

/* In pixels. */
#define USUAL_HEIGHT 480
#define TALL_HEIGHT 800
#define MIN_BOX_HEIGHT 14 /* which has room for a label */
#define MIN_COLUMN_WIDTH 120
#define MAX_COLUMN_WIDTH 220 /* unless there is room to spare */
#define LINE_HEIGHT 15
#define PADDING 6

#define TOP_COLOR "#b6c2d1"
#define OTHERS_COLOR "#e3e5e8"

static const char *const branch_colors[] = {"#86b6e8", "#86cfb0", "#f2c879", "#b9a5e3",
											"#7fcfdb", "#c3d67f", "#d9b3dd"};

/* One node, or the small children of one that are folded together. */
typedef struct Box
{
	const OutlineNode *node;
	int32 folded;
	double amount;
	double whole; /* the amount of its top */
	int column;
	double y;
	double height;
	const char *color;
} Box;

typedef struct Icicle
{
	StringInfo svg;
	List *boxes;
	int columns;
	double widths[MAX_LEVELS_DRAWN];
	double lefts[MAX_LEVELS_DRAWN];
	bool has_folded;
	bool has_overlaps;
	bool cut_short;
} Icicle;

static Box *
add_box(Icicle *icicle, Box box)
{
	Box *copy = palloc(sizeof(Box));

	*copy = box;
	icicle->boxes = lappend(icicle->boxes, copy);
	icicle->columns = Max(icicle->columns, box.column + 1);
	return copy;
}

/* Recurses at most MAX_LEVELS_DRAWN deep. Colors start at the first node that has siblings. */
static void
lay_out_children(Icicle *icicle, const Box *parent)
{
	const OutlineNode *first = parent->node->first_child;
	double room = fmax(parent->node->size, size_of_children(parent->node));
	Box others = {.whole = parent->whole,
				  .column = parent->column + 1,
				  .y = parent->y,
				  .color = OTHERS_COLOR};
	double sum = 0;
	int branch = 0;

	if (first != NULL && others.column == MAX_LEVELS_DRAWN)
	{
		icicle->cut_short = true;
		return;
	}
	for (const OutlineNode *child = first; child != NULL; child = child->next_sibling)
	{
		Box box = {.node = child,
				   .amount = child->amount,
				   .whole = child->level == 0 ? child->amount : parent->whole,
				   .column = others.column,
				   .y = others.y,
				   .height = room > 0 ? parent->height * child->size / room : 0,
				   .color = parent->color};

		sum += child->amount;
		if (box.height < MIN_BOX_HEIGHT)
		{
			others.folded++;
			others.amount += box.amount;
			others.height += box.height;
			continue;
		}
		if (box.color == NULL && first->next_sibling != NULL)
			box.color = branch_colors[branch++ % lengthof(branch_colors)];
		others.y += box.height;
		lay_out_children(icicle, add_box(icicle, box));
	}
	icicle->has_overlaps |= parent->amount > 0 && sum > parent->amount * 1.001;
	icicle->has_folded |= others.height >= 1;

	/* A sliver with no sibling beside it would take a column and tell nothing. */
	if (others.height >= (others.y > parent->y ? 1 : MIN_BOX_HEIGHT))
		add_box(icicle, others);
	else if (others.height >= 1)
		icicle->cut_short = true;
}

static const char *
box_label(const Box *box)
{
	return box->node ? label_caption(box->node) : others_caption(box->folded);
}

static const char *
box_value(const Box *box)
{
	return box->node ? value_caption(counted_value(box->node, ALL_FACTS), box->node) : "";
}

static const char *
box_percent(const Box *box)
{
	return box->column > 0 ? percent_caption(box->amount, box->whole) : "";
}

static int
lines_in(const Box *box)
{
	return box->height < MIN_BOX_HEIGHT ? 0 : Max((int) (box->height - PADDING) / LINE_HEIGHT, 1);
}

/* Each column is as wide as its labels need, and they share what is left. Returns their width. */
static int
fit_columns(Icicle *icicle)
{
	double total = 0;
	double left = MARGIN;
	ListCell *cell;

	foreach (cell, icicle->boxes)
	{
		const Box *box = lfirst(cell);
		double label = svg_text_width(box_label(box));
		double percent = strlen(box_percent(box)) * DIGIT_WIDTH;
		double figures = (strlen(box_value(box)) + 1) * DIGIT_WIDTH + percent;
		double width = 3 * PADDING + (lines_in(box) > 1 ? fmax(label, figures) : label + percent);

		icicle->widths[box->column] = fmax(icicle->widths[box->column],
										   fmin(fmax(width, MIN_COLUMN_WIDTH), MAX_COLUMN_WIDTH));
	}
	for (int i = 0; i < icicle->columns; i++)
		total += icicle->widths[i];
	for (int i = 0; i < icicle->columns; i++)
	{
		icicle->widths[i] += fmax(PLOT_WIDTH - total, 0) / icicle->columns;
		icicle->lefts[i] = left;
		left += icicle->widths[i];
	}
	return Max(PLOT_WIDTH, ceil(total));
}

/* A tall box has its figures under the label, and a low one has what fits beside it. */
static void
draw_captions(const Icicle *icicle, const Box *box, const char *label, const char *value,
			  const char *percent)
{
	double width = icicle->widths[box->column] - 2 * PADDING - 2;
	double value_width = (strlen(value) + 1) * DIGIT_WIDTH;
	double beside_percent = width - strlen(percent) * DIGIT_WIDTH;
	double y = lines_in(box) == 1 ? box->height / 2 + 3.5 : LINE_HEIGHT + 1;

	if (lines_in(box) == 0)
		return;
	svg_text(icicle->svg, "", PADDING, y, label, lines_in(box) == 1 ? beside_percent : width);
	if (lines_in(box) == 1 && svg_text_width(label) + value_width + PADDING <= beside_percent)
		svg_text(icicle->svg, SVG_BOLD SVG_RIGHT, beside_percent, y, value, width);
	if (lines_in(box) > 1)
	{
		y += LINE_HEIGHT;
		svg_text(icicle->svg, SVG_BOLD, PADDING, y, value, width);
	}
	if (lines_in(box) == 1 || value_width <= beside_percent)
		svg_text(icicle->svg, SVG_RIGHT, PADDING + width, y, percent, width);
}

/* Each box is an svg element of its own, which clips the text whatever the font. */
static void
draw_box(const Icicle *icicle, const Box *box)
{
	const OutlineNode *node = box->node;
	const char *label = box_label(box);
	const char *value = box_value(box);
	const char *percent = box_percent(box);

	appendStringInfo(icicle->svg, "<svg x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">",
					 icicle->lefts[box->column], box->y, icicle->widths[box->column] - 2,
					 fmax(box->height - 1, 1));
	svg_title(icicle->svg, label, value, percent);
	appendStringInfo(
		icicle->svg,
		"<rect width=\"100%%\" height=\"100%%\" rx=\"2\" fill=\"%s\" fill-opacity=\"%.2f\"/>",
		box->color ? box->color : TOP_COLOR, node ? fmax(1 - 0.12 * box->column, 0.45) : 1);
	draw_captions(icicle, box, label, value, percent);
	appendStringInfoString(icicle->svg, "</svg>\n");
}

static Icicle
lay_out(Plot *plot, const Outline *outline, int height)
{
	Icicle icicle = {&plot->svg};

	plot->height = height;
	lay_out_children(
		&icicle, &(Box){.node = outline->top, .column = -1, .y = HEADER_HEIGHT, .height = height});
	return icicle;
}

void
plot_icicle(Plot *plot, const Outline *outline)
{
	Icicle icicle = lay_out(plot, outline, USUAL_HEIGHT);
	ListCell *cell;

	if (icicle.has_folded)
		icicle = lay_out(plot, outline, TALL_HEIGHT);
	plot->width = fit_columns(&icicle);
	plot->cut_short = icicle.cut_short;
	plot->legend = psprintf(
		"Each box is a node's total and its share of the top, with its children to the right.%s",
		icicle.has_overlaps ? " What they share counts in each." : "");
	foreach (cell, icicle.boxes)
		draw_box(&icicle, lfirst(cell));
}
