/* Which types a measure's value and weight may have, and the numbers that they become. */
#ifndef HIERROLL_ARGUMENT_FACT_VALUE_H
#define HIERROLL_ARGUMENT_FACT_VALUE_H

#include "argument/measure.h"

/* Sets the measure's value and scale, once its facts and aggregate are known. */
extern void check_value(Measure *measure);

extern SqlExpr *cast_to_numeric(const SqlExpr *expr, const char *argument);

#endif
