/* Reads an outline from the top down, by index, at a cost that follows what is shown. */
#ifndef HIERROLL_STORED_REPORT_OUTLINE_WALK_H
#define HIERROLL_STORED_REPORT_OUTLINE_WALK_H

#include "stored/report/outline.h"

/* Whether the indexes are there, and no policy can hide a node on the way down. */
extern bool outline_can_walk(const Selection *selection);

/* Sets the outline's top and count. Returns false if shared nodes may be giving too many rows. */
extern bool outline_walk(Outline *outline, OutlineLimits limits);

#endif
