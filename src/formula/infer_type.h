/* What a formula suggests about fields whose types are not known: for when there are no tables. */
#ifndef HIERROLL_FORMULA_INFER_TYPE_H
#define HIERROLL_FORMULA_INFER_TYPE_H

#include "formula/formula.h"

/* Returns a field's type as far as it is known, after noting that it is used as `used_as`. */
typedef ValueType (*FieldUse)(void *context, const char *name, ValueType used_as);

/* Reports each use of a field. `wanted` is the type of the result, or VALUE_UNKNOWN. */
extern void formula_infer(const Formula *formula, ValueType wanted, FieldUse use, void *context);

#endif
