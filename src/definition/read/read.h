/* The one way from a document's text to its graph. */
#ifndef HIERROLL_DEFINITION_READ_READ_H
#define HIERROLL_DEFINITION_READ_READ_H

#include "definition/graph.h"

/* Recognises a document's format, and returns its finished graph. */
extern Graph *read_graph(const char *text);

#endif
