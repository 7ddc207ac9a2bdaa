/* Recognises a table that keeps a row for each period of a node's life. */
#ifndef HIERROLL_HIERARCHY_HISTORY_HINT_H
#define HIERROLL_HIERARCHY_HISTORY_HINT_H

#include "argument/shape.h"

/* The filter, as an argument, that keeps today's rows; NULL if the columns suggest no history. */
extern char *history_filter(const Shape *shape);

#endif
