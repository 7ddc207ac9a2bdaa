/*
 * An icicle chart in SVG. Levels run from left to right, which leaves room for long labels, and a
 * box's height is its share. The output is ASCII, so it is the same file in any encoding.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "pg/call.h"
#include "pg/strings.h"
#include "stored/report/outline.h"

/* In pixels. */
#define MARGIN 16
#define HEADER_HEIGHT 60
#define PLOT_WIDTH 928
#define PLOT_HEIGHT 480
#define MIN_COLUMN_WIDTH 180
#define MIN_BOX_HEIGHT 6
#define LINE_HEIGHT 15
#define PADDING 6
#define DIGIT_WIDTH 7.6 /* in bold */
#define ELLIPSIS_WIDTH 9
#define TOOLTIP_WIDTH 1200

#define MAX_COLUMNS 12

/* More nodes than a column has boxes, since one whose children cancel out needs their room. */
#define MAX_OPENED (2 * PLOT_HEIGHT / MIN_BOX_HEIGHT)

#define TOP_COLOR "#b6c2d1"
#define OTHERS_COLOR "#e3e5e8"
#define NEGATIVE_COLOR "#f0938a"

static const char *const branch_colors[] = {"#86b6e8", "#86cfb0", "#f2c879", "#b9a5e3",
											"#7fcfdb", "#c3d67f", "#d9b3dd"};

/* One node, or the small children of one that are folded together. */
typedef struct Box
{
	const OutlineNode *node;
	int32 folded;
	int column;
	double y;
	double height;
	const char *color;
} Box;

typedef struct Chart
{
	StringInfoData svg;
	List *boxes;
	int columns;
	double column_width;
	bool has_negatives;
	bool cut_short;
} Chart;

/* The width is a guess in pixels, on the generous side for common fonts. */
static double
character_width(const char *utf8)
{
	if (IS_HIGHBIT_SET(*utf8))
		return 7.5 * Max(pg_encoding_dsplen(PG_UTF8, utf8), 0);
	if (strchr(" .,:;'!|()-fijlrtI", *utf8) != NULL)
		return 4.2;
	if (strchr("mwMW@%", *utf8) != NULL)
		return 11.5;
	return *utf8 >= 'A' && *utf8 <= 'Z' ? 8.6 : 7.4;
}

/* Appends as much of the text as fits in so many pixels. */
static void
append_text(StringInfo svg, const char *text, double room)
{
	const char *utf8 = pg_server_to_any(text, strlen(text), PG_UTF8);

	for (const char *c = utf8; *c != '\0'; c += pg_encoding_mblen(PG_UTF8, c))
	{
		pg_wchar code = utf8_to_unicode((const unsigned char *) c);

		room -= character_width(c);
		if (room < ELLIPSIS_WIDTH && c[pg_encoding_mblen(PG_UTF8, c)] != '\0')
		{
			appendStringInfoString(svg, "&#8230;");
			return;
		}

		/* XML has no way to write these. */
		if (code < ' ' || code == 0xFFFE || code == 0xFFFF)
			code = ' ';
		if (code > '~' || strchr("<>&\"", code) != NULL)
			appendStringInfo(svg, "&#%u;", code);
		else
			appendStringInfoChar(svg, code);
	}
}

/* A total is shown with commas between thousands, and rounded if it is as long as an average. */
static char *
total_text(const OutlineNode *node)
{
	const char *digits;
	const char *point;
	int whole;
	StringInfoData text;

	if (node->nulls[ALL_FACTS])
		return "no value";
	digits = DatumGetCString(DirectFunctionCall1(numeric_out, node->values[ALL_FACTS]));
	point = strchr(digits, '.');
	if (point != NULL && strlen(point) > 5)
		digits = strspn(digits, "-0") < point - digits
					 ? DatumGetCString(DirectFunctionCall1(
						   numeric_out, DirectFunctionCall2(numeric_round, node->values[ALL_FACTS],
															Int32GetDatum(2))))
					 : psprintf("%.4g", node->amount);

	initStringInfo(&text);
	if (*digits == '-')
		appendStringInfoChar(&text, *digits++);
	whole = strspn(digits, "0123456789");
	append_grouped_digits(&text, digits, whole, 3);
	appendStringInfoString(&text, digits + whole);
	return text.data;
}

static double
size_of_children(const OutlineNode *node)
{
	double sum = 0;

	for (const OutlineNode *child = node->first_child; child; child = child->next_sibling)
		sum += child->size;
	return sum;
}

/*
 * Where values cancel out, or a node has none, it needs the room of its parts. If all are zero,
 * each leaf counts alike.
 */
static void
set_sizes(Chart *chart, const Outline *outline)
{
	double largest = 0;

	for (int32 i = 0; i < outline->count; i++)
	{
		chart->has_negatives |= outline->preorder[i]->amount < 0;
		largest = Max(largest, fabs(outline->preorder[i]->amount));
	}
	for (int32 i = outline->count - 1; i >= 0; i--)
	{
		OutlineNode *node = outline->preorder[i];

		node->size = largest > 0 ? fabs(node->amount) / largest : 1;
		if (chart->has_negatives || largest == 0 || node->size == 0)
			node->size = fmax(node->size, size_of_children(node));
	}
}

static Box *
add_box(Chart *chart, Box box)
{
	Box *copy = palloc(sizeof(Box));

	*copy = box;
	chart->boxes = lappend(chart->boxes, copy);
	chart->columns = Max(chart->columns, box.column + 1);
	return copy;
}

/* Recurses at most MAX_COLUMNS deep. Colors start at the first node that has siblings. */
static void
lay_out_children(Chart *chart, const Box *parent)
{
	const OutlineNode *first = parent->node->first_child;
	double whole = fmax(parent->node->size, size_of_children(parent->node));
	Box others = {.column = parent->column + 1, .y = parent->y, .color = OTHERS_COLOR};
	int branch = 0;

	if (first != NULL && others.column == MAX_COLUMNS)
	{
		chart->cut_short = true;
		return;
	}
	for (const OutlineNode *child = first; child != NULL; child = child->next_sibling)
	{
		Box box = {.node = child,
				   .column = others.column,
				   .y = others.y,
				   .height = parent->height * child->size / whole,
				   .color = parent->color};

		if (box.height < MIN_BOX_HEIGHT)
		{
			others.folded++;
			others.height += box.height;
			continue;
		}
		if (box.color == NULL && first->next_sibling != NULL)
			box.color = branch_colors[branch++ % lengthof(branch_colors)];
		others.y += box.height;
		lay_out_children(chart, add_box(chart, box));
	}
	if (others.height >= 1)
		add_box(chart, others);
}

static void
draw_line(Chart *chart, const char *attributes, double x, double y, const char *text, double width)
{
	appendStringInfo(&chart->svg, "<text x=\"%.0f\" y=\"%.1f\"%s>", x, y, attributes);
	append_text(&chart->svg, text, width);
	appendStringInfoString(&chart->svg, "</text>");
}

/* A tall box has the value under the label, and a low one beside it. */
static void
draw_captions(Chart *chart, const Box *box, const char *label, const char *total)
{
	double width = chart->column_width - 2 * PADDING;
	double total_width = (strlen(total) + 1) * DIGIT_WIDTH;

	if (box->height >= 2 * LINE_HEIGHT + PADDING)
	{
		draw_line(chart, "", PADDING, LINE_HEIGHT + 1, label, width);
		draw_line(chart, " font-weight=\"600\"", PADDING, 2 * LINE_HEIGHT + 1, total, width);
	}
	else if (box->height >= LINE_HEIGHT)
	{
		bool both = total_width < width * 0.6;

		draw_line(chart, "", PADDING, box->height / 2 + 4, label,
				  both ? width - total_width : width);
		if (both)
			draw_line(chart, " font-weight=\"600\" text-anchor=\"end\"", PADDING + width,
					  box->height / 2 + 4, total, width);
	}
}

/* Each box is an svg element of its own, which clips the text whatever the font. */
static void
draw_box(Chart *chart, const Box *box)
{
	const OutlineNode *node = box->node;
	const char *label =
		node ? node->label : psprintf(box->folded == 1 ? "%d other" : "%d others", box->folded);
	const char *total = node ? total_text(node) : "";
	const char *color = box->color ? box->color : TOP_COLOR;

	appendStringInfo(&chart->svg,
					 "<svg x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>",
					 MARGIN + box->column * chart->column_width, box->y, chart->column_width - 2,
					 fmax(box->height - 1, 1));
	append_text(&chart->svg, label, TOOLTIP_WIDTH);
	if (node != NULL)
		append_text(&chart->svg, psprintf(": %s", total), TOOLTIP_WIDTH);
	appendStringInfo(
		&chart->svg,
		"</title><rect width=\"100%%\" height=\"100%%\" rx=\"2\" fill=\"%s\" fill-opacity=\"%.2f\"/>",
		node && node->amount < 0 ? NEGATIVE_COLOR : color,
		node ? fmax(1 - 0.12 * box->column, 0.45) : 1);
	draw_captions(chart, box, label, total);
	appendStringInfoString(&chart->svg, "</svg>\n");
}

static char *
title(const Selection *selection)
{
	const StoredMeasure *measure = selection->measure;

	return psprintf("%s: %s%s%s", selection->stored->object->name, measure->type,
					measure->unit ? psprintf(" (%s)", measure->unit) : "", selection->group_text);
}

static char *
legend(const Chart *chart)
{
	if (chart->boxes == NIL)
		return "No nodes to show.";
	return psprintf("Each box is a node's total, with its children to the right.%s%s",
					chart->has_negatives ? " Negative totals are red, and take room by their size."
										 : "",
					chart->cut_short ? " Deeper levels are left out." : "");
}

static void
draw(Chart *chart, const Selection *selection)
{
	int plot_width = Max(PLOT_WIDTH, chart->columns * MIN_COLUMN_WIDTH);
	ListCell *cell;

	chart->column_width = (double) plot_width / Max(chart->columns, 1);
	initStringInfo(&chart->svg);
	appendStringInfo(
		&chart->svg,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%1$d\" height=\"%2$d\" "
		"viewBox=\"0 0 %1$d %2$d\" font-family=\"system-ui, Helvetica, Arial, sans-serif\" "
		"font-size=\"12\" fill=\"#1f2933\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		plot_width + 2 * MARGIN, HEADER_HEIGHT + PLOT_HEIGHT + MARGIN);
	draw_line(chart, " font-size=\"17\" font-weight=\"600\"", MARGIN, 28, title(selection),
			  plot_width * 0.6);
	draw_line(chart, " fill=\"#616e7c\"", MARGIN, 47, legend(chart), 2 * plot_width);
	appendStringInfoChar(&chart->svg, '\n');
	foreach (cell, chart->boxes)
		draw_box(chart, lfirst(cell));
	appendStringInfoString(&chart->svg, "</svg>");
}

static Datum
chart_job(FunctionCallInfo fcinfo)
{
	const Outline *outline = outline_read(fcinfo, (OutlineLimits){MAX_COLUMNS, MAX_OPENED});
	Box plot = {.node = outline->top, .column = -1, .y = HEADER_HEIGHT, .height = PLOT_HEIGHT};
	Chart chart = {0};

	set_sizes(&chart, outline);
	lay_out_children(&chart, &plot);
	draw(&chart, outline->selection);
	PG_RETURN_TEXT_P(cstring_to_text(chart.svg.data));
}

SQL_FUNCTION(hierroll_chart);
Datum
hierroll_chart(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, chart_job);
}
