/* Which types a measure's value and weight may have, and the numbers that they become. */
#ifndef HIERROLL_ARGUMENT_FACT_VALUE_H
#define HIERROLL_ARGUMENT_FACT_VALUE_H

#include "argument/measure.h"

/* Sets the measure's value and scale, once its facts and aggregate are known. */
extern void check_value(Measure *measure);

/* Whether it is a date or a timestamp, which min and max take as it is and give in seconds. */
extern bool is_time(const SqlExpr *value);

/* The numeric that a rollup makes of `sql`, an operand of the value's type. */
extern char *value_as_numeric_sql(const SqlExpr *value, const char *sql);

extern SqlExpr *cast_to_numeric(const SqlExpr *expr, const char *argument);

#endif
