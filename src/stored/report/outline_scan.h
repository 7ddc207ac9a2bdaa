/* Reads an outline in one query, which needs no index. */
#ifndef HIERROLL_STORED_REPORT_OUTLINE_SCAN_H
#define HIERROLL_STORED_REPORT_OUTLINE_SCAN_H

#include "stored/report/outline.h"

/* Sets the outline's top and count. A node whose parent a policy hides is a top. */
extern void outline_scan(Outline *outline, int32 max_depth);

#endif
