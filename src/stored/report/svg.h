/* Text in an SVG document. The output is ASCII, so it is the same file in any encoding. */
#ifndef HIERROLL_STORED_REPORT_SVG_H
#define HIERROLL_STORED_REPORT_SVG_H

#include "lib/stringinfo.h"

/* All text here is UTF-8, and all lengths are pixels at the normal font size. */
#define DIGIT_WIDTH 7.6 /* in bold */

#define SVG_BOLD " font-weight=\"600\""
#define SVG_RIGHT " text-anchor=\"end\""
#define SVG_MUTED " fill=\"#52606d\""

/* Converts from the database's encoding. */
extern const char *svg_utf8(const char *text);

/* A guess, on the generous side for common fonts. */
extern double svg_text_width(const char *text);

/* Unless the text is empty, appends an element with as much of it as fits the width. */
extern void svg_text(StringInfo svg, const char *attributes, double x, double y, const char *text,
					 double width);

/* Appends the element that viewers show as a tooltip. The figures may be empty. */
extern void svg_title(StringInfo svg, const char *label, const char *value, const char *percent);

#endif
