/* Floating-point values as amounts. */
#ifndef HIERROLL_FOLD_FLOAT_AMOUNT_H
#define HIERROLL_FOLD_FLOAT_AMOUNT_H

#include "fold/amount.h"

/*
 * Gives what the server's cast to numeric gives, scale included. Returns false, allocating nothing,
 * for a value that is very large, very small or not finite.
 */
extern bool amount_decode_float(Datum value, bool is_float4, Amount *amount);

/* The same for any value, by the cast itself, which allocates in the current context. */
extern Amount amount_from_float(Datum value, bool is_float4);

#endif
