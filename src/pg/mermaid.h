/* Writes a Mermaid flowchart, in which users' text stays text. Boxes go by number. */
#ifndef HIERROLL_PG_MERMAID_H
#define HIERROLL_PG_MERMAID_H

#include "lib/stringinfo.h"

extern StringInfo mermaid_begin(void);

/* Adds a box of two lines. The class may be NULL. */
extern void mermaid_box(StringInfo diagram, int number, const char *title, const char *subtitle,
						bool is_table, const char *class_name);

/* Adds an arrow in Mermaid's notation, such as "-->". The label may be NULL. */
extern void mermaid_arrow(StringInfo diagram, int from, int to, const char *arrow,
						  const char *label);

#endif
