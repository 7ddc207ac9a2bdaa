/* The words and figures of a chart, in UTF-8. */
#ifndef HIERROLL_STORED_REPORT_CHART_CAPTIONS_H
#define HIERROLL_STORED_REPORT_CHART_CAPTIONS_H

#include "stored/report/outline.h"

/* The label, after the weight unless that is just a sign. */
extern const char *label_caption(const OutlineNode *node);

/* One of the node's values as it counts toward the top, exactly; NULL if it has none. */
extern Numeric counted_value(const OutlineNode *node, FactSet facts);

/* The value may be NULL. It gets at least the decimals of `like`'s own value. */
extern const char *value_caption(Numeric value, const OutlineNode *like);

/* This is empty if the whole is zero. */
extern const char *percent_caption(double part, double whole);

/* For so many nodes that are folded together. */
extern const char *others_caption(int32 count);

#endif
