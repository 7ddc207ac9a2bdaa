/* What a formula says about fields whose types are not known. */
#ifndef HIERROLL_FORMULA_INFER_TYPE_H
#define HIERROLL_FORMULA_INFER_TYPE_H

#include "formula/formula.h"

/* What a use says beside its type. From the third on, text and numbers give different results. */
#define USE_IS_HINT 0x01	   /* text would do as well as the type */
#define USE_WITH_WORD 0x02	   /* it meets text that is no number */
#define USE_EQUALS_DIGITS 0x04 /* it is tested against text such as "100" */
#define USE_SORTED 0x08		   /* its values are put in order among themselves */
#define USE_BY_VALUE 0x10	   /* it is added to another value, or found more or less than one */
#define USE_COLLECTED 0x20	   /* several of its values are summed or collected */

/* Returns a field's type as far as it is known, after noting that it is used as `used_as`. */
typedef ValueType (*FieldUse)(void *context, const char *name, ValueType used_as, int uses);

/*
 * Reports each use of a field. `wanted` and `uses` are those of the result, and may be
 * VALUE_UNKNOWN and 0. Returns the formula's own type, as far as it is known.
 */
extern ValueType formula_infer(const Formula *formula, ValueType wanted, int uses, FieldUse use,
							   void *context);

#endif
