/*
 * A route from the top of a tree down to one node, as a stack of levels.
 *
 * The route keeps its ids as they lie in an array, and its path as text. Nodes mostly come depth
 * first, so a row replaces one level and then copies the whole, in whichever order is wanted.
 */
#ifndef HIERROLL_FOREST_ROUTE_H
#define HIERROLL_FOREST_ROUTE_H

#include "lib/stringinfo.h"
#include "utils/array.h"

#include "forest/forest.h"

typedef struct RouteFormat
{
	Oid id_type;
	bool ids_root_first; /* otherwise the nearest comes first */
	bool path_root_first;
	const char *separator;
	bool omits_leading_separator;
	bool never_quotes; /* otherwise segments are quoted as path.h says */
} RouteFormat;

/* A string of bytes that has one piece for each level. Only route.c looks inside. */
typedef struct Trail
{
	bool root_first;
	char *bytes; /* filled from the front if the root comes first, else from the back */
	Size capacity;
	Size *lengths; /* of the first n pieces together */
	Size length_capacity;
} Trail;

typedef struct Route
{
	int32 depth;  /* the last level, or -1 at first */
	int32 *nodes; /* by level, from the top down */
	Size node_capacity;

	RouteFormat format;
	int16 id_length;
	bool id_by_value;
	char id_alignment;
	Trail ids;
	Trail path;
	StringInfoData segment;
} Route;

/* The route stays in the current context, wherever it grows. */
extern Route *route_create(RouteFormat format);

/*
 * Ends the route with this node at this level, which is at most one below the last. The id and
 * the node's segment of the path are copied.
 */
extern void route_set(Route *route, int32 level, int32 node, Datum id, const text *segment);

/*
 * Puts the node's spanning route into `nodes`, and returns the first level that has changed. The
 * caller then calls route_set for each level from that one down to the node's depth.
 */
extern int32 route_move_to(Route *route, const Forest *forest, int32 node);

/* The id at a level. It lasts until the next route_set. */
extern Datum route_id(const Route *route, int32 level);

/* These copy the top `levels` levels into the current context. */
extern ArrayType *route_id_array(const Route *route, int32 levels);
extern text *route_path(const Route *route, int32 levels);

#endif
