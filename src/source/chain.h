/* One node and its ancestors, found by index without reading the rest of the hierarchy. */
#ifndef HIERROLL_CHAIN_H
#define HIERROLL_CHAIN_H

#include "source/shape.h"

typedef struct TypedId
{
	Datum shown;  /* in the type of the shape's shown_id */
	Datum *parts; /* in the types of its given_id */
	bool *nulls;
} TypedId;

/* Reads an id as a user types it. Errors name the argument. */
extern TypedId read_typed_id(const Shape *shape, const char *argument, const char *text);

/* A shape that has at least that node and all above it: the given one, if no index helps. */
extern const Shape *shape_above(const Shape *shape, const TypedId *id);

#endif
