/* The nodes above one node, or above and below it, found by index without reading the rest. */
#ifndef HIERROLL_HIERARCHY_CHAIN_H
#define HIERROLL_HIERARCHY_CHAIN_H

#include "hierarchy/typed_id.h"
#include "pg/rowstore.h"

typedef struct NarrowedShape
{
	const Shape *shape;
	RowStore *ids; /* that the shape's queries read; NULL if it is not narrowed */
} NarrowedShape;

/* A shape that has at least that node and all above it: the given one, if no index helps. */
extern const Shape *shape_above(const Shape *shape, const TypedId *id);

/*
 * A shape that has at least that node, those below it, and all above any of them: the given one, if
 * no index helps or they are many. End it once its rows have been read.
 */
extern NarrowedShape shape_around(const Shape *shape, const TypedId *id);

/* The same, but it may lack all that is above those nodes. */
extern NarrowedShape shape_below(const Shape *shape, const TypedId *id);

extern void narrowed_shape_end(NarrowedShape narrowed);

#endif
