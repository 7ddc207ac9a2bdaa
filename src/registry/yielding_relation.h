/*
 * A table or view that gives way to a user's relation of its name, as give_way.h has columns do.
 * Its record says which name it stands for. Call these as the owner, with the object open.
 */
#ifndef HIERROLL_REGISTRY_YIELDING_RELATION_H
#define HIERROLL_REGISTRY_YIELDING_RELATION_H

#include "registry/stored_object.h"

typedef struct YieldingRelation
{
	const StoredObject *object;
	const char *schema;
	const char *stands_for;
	bool (*is_like)(Oid relid); /* tells it from the object's other relations, after a restore */
} YieldingRelation;

/* The name that it has, or NULL if it is not there. One that was restored alone is adopted. */
extern const char *yielding_relation_find(const YieldingRelation *relation);

/* The name to make it under, where it is not there. */
extern const char *yielding_relation_free_name(const YieldingRelation *relation);

/* Completes its record once it is made. A view's `query` is what yielding_view_has compares. */
extern void yielding_relation_record(const YieldingRelation *relation, const char *name,
									 const char *query);

/* Whether the view was last given this query, and has it still. */
extern bool yielding_view_has(const YieldingRelation *relation, const char *name,
							  const char *query);

/* Drops it if it is there. */
extern void yielding_relation_drop(const YieldingRelation *relation);

/* Renames such a relation of the object's, if one has that name. */
extern void yielding_relation_make_room(const StoredObject *object, const char *schema,
										const char *name);

#endif
