/* Builds the array of ids and the path of a route, one level at a time. */
#include "postgres.h"

#include "access/tupmacs.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "forest/path.h"
#include "forest/route.h"
#include "pg/compat.h"
#include "pg/memory.h"

#define INITIAL_TRAIL_SIZE 1024

static Trail
trail_create(bool root_first)
{
	Trail trail = {root_first, palloc(INITIAL_TRAIL_SIZE), INITIAL_TRAIL_SIZE};

	reserve_array(trail.lengths, trail.length_capacity, 1);
	trail.lengths[0] = 0;
	return trail;
}

/* Returns the start of the bytes from `from` to `to`, which are counted from the root's end. */
static inline char *
trail_range(const Trail *trail, Size from, Size to)
{
	return trail->bytes + (trail->root_first ? from : trail->capacity - to);
}

static inline char *
trail_piece(const Trail *trail, int32 level)
{
	return trail_range(trail, trail->lengths[level], trail->lengths[level + 1]);
}

static void
trail_grow(Trail *trail, Size kept, Size needed)
{
	Size old_capacity = trail->capacity;

	if (needed > MaxAllocSize / 2)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a node's list of ancestors is too long"),
				errdetail("It can hold at most 512 MB."),
				errhint("Use shorter ids, or hierroll.ancestry."));

	/* The back must stay aligned, as the pieces are. */
	reserve_array(trail->bytes, trail->capacity, MAXALIGN(needed));
	Assert(trail->capacity == MAXALIGN(trail->capacity));
	if (!trail->root_first)
		memmove(trail_range(trail, 0, kept), trail->bytes + old_capacity - kept, kept);
}

/* Drops the pieces from that level down, and returns room for a new one. */
static inline char *
trail_replace(Trail *trail, int32 level, Size size)
{
	Size kept = trail->lengths[level];

	if (unlikely(kept + size > trail->capacity))
		trail_grow(trail, kept, kept + size);
	reserve_array(trail->lengths, trail->length_capacity, level + 2);
	trail->lengths[level + 1] = kept + size;
	return trail_piece(trail, level);
}

/* Copies the top pieces, less `skipped` leading bytes, behind the header of a new varlena. */
static inline void *
trail_copy(const Trail *trail, int32 levels, Size skipped, Size header_size)
{
	Size length = trail->lengths[levels] - skipped;
	char *copy = palloc(header_size + length);

	SET_VARSIZE(copy, header_size + length);
	memcpy(copy + header_size, trail_range(trail, 0, trail->lengths[levels]) + skipped, length);
	return copy;
}

Route *
route_create(RouteFormat format)
{
	Route *route = palloc0(sizeof(Route));

	route->depth = -1;
	reserve_array(route->nodes, route->node_capacity, 1);
	route->format = format;
	get_typlenbyvalalign(format.id_type, &route->id_length, &route->id_by_value,
						 &route->id_alignment);
	route->ids = trail_create(format.ids_root_first);
	route->path = trail_create(format.path_root_first);
	initStringInfo(&route->segment);
	return route;
}

static inline void
set_id(Route *route, int32 level, Datum id)
{
	Datum plain = route->id_length == -1 ? PointerGetDatum(PG_DETOAST_DATUM(id)) : id;
	Size size = att_addlength_datum(0, route->id_length, plain);
	Size padded = att_align_nominal(size, route->id_alignment);
	char *element = trail_replace(&route->ids, level, padded);

	if (route->id_by_value)
		store_att_byval(element, plain, route->id_length);
	else
		memcpy(element, DatumGetPointer(plain), size);
	while (size < padded)
		element[size++] = 0;
}

static inline void
set_segment(Route *route, int32 level, const text *segment)
{
	StringInfo piece = &route->segment;

	resetStringInfo(piece);
	if (route->format.never_quotes)
	{
		appendStringInfoString(piece, route->format.separator);
		appendBinaryStringInfo(piece, VARDATA_ANY(segment), VARSIZE_ANY_EXHDR(segment));
	}
	else
		path_append(piece, route->format.separator, VARDATA_ANY(segment),
					VARSIZE_ANY_EXHDR(segment));
	memcpy(trail_replace(&route->path, level, piece->len), piece->data, piece->len);
}

void
route_set(Route *route, int32 level, int32 node, Datum id, const text *segment)
{
	Assert(level >= 0 && level <= route->depth + 1);
	Assert(!VARATT_IS_COMPRESSED(segment) && !VARATT_IS_EXTERNAL(segment));

	reserve_array(route->nodes, route->node_capacity, level + 1);
	route->nodes[level] = node;
	route->depth = level;
	set_id(route, level, id);
	set_segment(route, level, segment);
}

int32
route_move_to(Route *route, const Forest *forest, int32 node)
{
	int32 level = forest->depth[node];

	reserve_array(route->nodes, route->node_capacity, level + 1);

	/* The climb ends at the first node that is on the old route, since all above it are too. */
	while (level >= 0 && (level > route->depth || route->nodes[level] != node))
	{
		CHECK_FOR_INTERRUPTS();
		route->nodes[level--] = node;
		node = forest->parent[node];
	}
	route->depth = level;
	return level + 1;
}

Datum
route_id(const Route *route, int32 level)
{
	Assert(level >= 0 && level <= route->depth);
	return fetch_att(trail_piece(&route->ids, level), route->id_by_value, route->id_length);
}

ArrayType *
route_id_array(const Route *route, int32 levels)
{
	ArrayType *array;

	Assert(levels >= 0 && levels <= route->depth + 1);
	if (levels == 0)
		return construct_empty_array(route->format.id_type);
	array = trail_copy(&route->ids, levels, 0, ARR_OVERHEAD_NONULLS(1));
	array->ndim = 1;
	array->dataoffset = 0;
	array->elemtype = route->format.id_type;
	ARR_DIMS(array)[0] = levels;
	ARR_LBOUND(array)[0] = 1;
	return array;
}

text *
route_path(const Route *route, int32 levels)
{
	bool skips = route->format.omits_leading_separator && levels > 0;

	Assert(levels >= 0 && levels <= route->depth + 1);
	return trail_copy(&route->path, levels, skips ? strlen(route->format.separator) : 0, VARHDRSZ);
}
