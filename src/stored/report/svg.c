/* Escapes text for SVG, and cuts it to fit. */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "stored/report/svg.h"

#define ELLIPSIS_WIDTH 9
#define TOOLTIP_WIDTH 1200

const char *
svg_utf8(const char *text)
{
	return pg_server_to_any(text, strlen(text), PG_UTF8);
}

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

double
svg_text_width(const char *text)
{
	double width = 0;

	for (const char *c = text; *c != '\0'; c += pg_encoding_mblen(PG_UTF8, c))
		width += character_width(c);
	return width;
}

static void
append_text(StringInfo svg, const char *text, double room)
{
	bool fits = svg_text_width(text) <= room;

	for (const char *c = text; *c != '\0'; c += pg_encoding_mblen(PG_UTF8, c))
	{
		pg_wchar code = utf8_to_unicode((const unsigned char *) c);

		room -= character_width(c);
		if (!fits && room < ELLIPSIS_WIDTH)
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

void
svg_text(StringInfo svg, const char *attributes, double x, double y, const char *text, double width)
{
	if (*text == '\0')
		return;
	appendStringInfo(svg, "<text x=\"%.0f\" y=\"%.1f\"%s>", x, y, attributes);
	append_text(svg, text, width);
	appendStringInfoString(svg, "</text>");
}

void
svg_title(StringInfo svg, const char *label, const char *value, const char *percent)
{
	appendStringInfoString(svg, "<title>");
	append_text(svg, label, TOOLTIP_WIDTH);
	if (*value != '\0')
		append_text(svg, psprintf(": %s", value), TOOLTIP_WIDTH);
	if (*percent != '\0')
		append_text(svg, psprintf(" (%s)", percent), TOOLTIP_WIDTH);
	appendStringInfoString(svg, "</title>");
}
