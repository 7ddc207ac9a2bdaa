/* Lets an incremental refresh show as many decimals as a full one, where none are declared. */
#ifndef HIERROLL_STORED_INCREMENTAL_MEASURES_DECIMALS_H
#define HIERROLL_STORED_INCREMENTAL_MEASURES_DECIMALS_H

#include "argument/measure.h"

/* Up to this many decimals make a difference only to an average of over 10^12. */
#define SHORT_SCALE 8

/* SQL whose sum counts how many values have each scale over SHORT_SCALE. */
extern char *scale_counter(const SqlExpr *value);

/* What that gives for one numeric. The rows of a fact_id may differ in scale, so they need this. */
extern Datum scale_count(Datum value);

/* The largest scale that such a sum has counted. The sum must not be zero. */
extern int largest_long_scale(Datum scales);

/*
 * Whether a fact that is linked to a node has a value of that scale. It may overlook a rare one.
 * It needs the settings of lookups_set_planner.
 */
extern bool scale_is_in_use(const Shape *shape, const Measure *measure, int scale);

#endif
