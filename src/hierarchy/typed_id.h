/* A node's id as a user types it, which may be spelled otherwise than the node's own. */
#ifndef HIERROLL_HIERARCHY_TYPED_ID_H
#define HIERROLL_HIERARCHY_TYPED_ID_H

#include "hierarchy/hierarchy.h"

typedef struct TypedId
{
	Datum *parts; /* in the types of the shape's given_id */
	bool *nulls;
} TypedId;

/* The text of an argument of type "any" that names a node, or NULL. */
extern char *optional_id_text(FunctionCallInfo fcinfo, const char *argument);

/* Errors name the argument. */
extern TypedId read_typed_id(const Shape *shape, const char *argument, const char *text);

/* Makes the id's parts parameters, and returns them as a key. */
extern List *typed_id_parameters(const Shape *shape, const TypedId *id, QueryInputs *inputs);

/* The node whose id equals it part by part, however each is spelled; or NO_NODE. */
extern int32 find_typed_id(const Hierarchy *hierarchy, const TypedId *id);

#endif
