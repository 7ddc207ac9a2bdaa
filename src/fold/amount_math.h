/* Exact arithmetic on single amounts. A wide result is new, and lies in the current context. */
#ifndef HIERROLL_FOLD_AMOUNT_MATH_H
#define HIERROLL_FOLD_AMOUNT_MATH_H

#include "fold/amount.h"

/* Beyond this, numeric multiplication rounds. */
#define MAX_NUMERIC_SCALE 16383

extern Amount amount_plus(const Amount *a, const Amount *b);
extern Amount amount_negated(const Amount *amount);

/* The result has the amount's scale, or as much more as it needs. */
extern Amount amount_times(const Amount *amount, Datum weight);

extern bool amount_is_finite(const Amount *amount);

/* Raises an error where numeric multiplication would round. */
extern Numeric multiply_exactly(Numeric total, Numeric weight);

#endif
