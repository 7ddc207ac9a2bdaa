/* An array as `parent` or `edge_parent`, which stands for each of its elements. */
#ifndef HIERROLL_ARGUMENT_PARENT_ARRAY_H
#define HIERROLL_ARGUMENT_PARENT_ARRAY_H

#include "argument/shape.h"

/*
 * Returns the key as it is, unless it is such an array. Then the result is a set-returning
 * expression, which may stand only in a select list, and repeats the row for each parent.
 */
extern List *expand_parent_array(const Shape *shape, const char *argument, List *parent);

/* The array that the shape's parent stands for each element of, or NULL. */
extern SqlExpr *parent_array(const Shape *shape);

#endif
