/* Writes a Mermaid flowchart. */
#include "postgres.h"

#include "pg/mermaid.h"

StringInfo
mermaid_begin(void)
{
	StringInfo diagram = makeStringInfo();

	appendStringInfoString(diagram, "flowchart LR\n");
	return diagram;
}

/* Mermaid reads quotes, markup and entity codes even in a quoted label. */
static void
append_label(StringInfo diagram, const char *text)
{
	for (const unsigned char *c = (const unsigned char *) text; *c != '\0'; c++)
		if (IS_HIGHBIT_SET(*c) || isalnum(*c) || strchr(" _-.,", *c) != NULL)
			appendStringInfoChar(diagram, *c);
		else
			appendStringInfo(diagram, "#%d;", *c < ' ' ? ' ' : *c);
}

void
mermaid_box(StringInfo diagram, int number, const char *title, const char *subtitle, bool is_table,
			const char *class_name)
{
	appendStringInfo(diagram, "    n%d%s\"", number, is_table ? "[(" : "[");
	append_label(diagram, title);
	appendStringInfoString(diagram, "<br>");
	append_label(diagram, subtitle);
	appendStringInfo(diagram, "\"%s%s%s\n", is_table ? ")]" : "]", class_name ? ":::" : "",
					 class_name ? class_name : "");
}

void
mermaid_arrow(StringInfo diagram, int from, int to, const char *arrow, const char *label)
{
	appendStringInfo(diagram, "    n%d %s", from, arrow);
	if (label != NULL)
	{
		appendStringInfoString(diagram, "|\"");
		append_label(diagram, label);
		appendStringInfoString(diagram, "\"|");
	}
	appendStringInfo(diagram, " n%d\n", to);
}
