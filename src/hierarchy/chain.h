/* One node and its ancestors, found by index without reading the rest of the hierarchy. */
#ifndef HIERROLL_HIERARCHY_CHAIN_H
#define HIERROLL_HIERARCHY_CHAIN_H

#include "hierarchy/hierarchy.h"

typedef struct TypedId
{
	Datum *parts; /* in the types of the shape's given_id */
	bool *nulls;
} TypedId;

/* Reads an id as a user types it. Errors name the argument. */
extern TypedId read_typed_id(const Shape *shape, const char *argument, const char *text);

/* The node whose id equals it part by part, however each is spelled; or NO_NODE. */
extern int32 find_typed_id(const Hierarchy *hierarchy, const TypedId *id);

/* A shape that has at least that node and all above it: the given one, if no index helps. */
extern const Shape *shape_above(const Shape *shape, const TypedId *id);

#endif
