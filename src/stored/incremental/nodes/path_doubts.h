/* Checks that the rows of a region of paths make the nodes that all the rows would. */
#ifndef HIERROLL_STORED_INCREMENTAL_NODES_PATH_DOUBTS_H
#define HIERROLL_STORED_INCREMENTAL_NODES_PATH_DOUBTS_H

#include "stored/incremental/nodes/region.h"

/* Whether the ids are strings, of which one path may have several. */
static inline bool
ids_are_spelled(const Shape *shape)
{
	return shape->id_is_path && shape->path_form->kind == PATH_STRING;
}

/* Says why they may not, or returns NULL. */
extern const char *path_region_doubt(const RefreshPlan *plan, Changes *changes,
									 const Region *region);

#endif
