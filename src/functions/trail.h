/*
 * The bytes of a route, one piece for each level. Routes come depth first, so each row changes one
 * piece and then copies the whole, in whichever order the caller wants.
 */
#ifndef HIERROLL_FUNCTIONS_TRAIL_H
#define HIERROLL_FUNCTIONS_TRAIL_H

typedef struct Trail
{
	bool root_first;
	char *bytes; /* filled from the front if the root comes first, else from the back */
	Size capacity;
	Size *lengths; /* of the first n pieces together */
	Size length_capacity;
} Trail;

extern Trail trail_create(bool root_first);

/* Drops the pieces from that level down, and returns room for a new one. */
extern char *trail_replace(Trail *trail, int32 level, Size size);

/* The first `levels` pieces, as the body of a new varlena with that much room in front. */
extern struct varlena *trail_copy(const Trail *trail, int32 levels, Size header_size);

/* The start of the bytes from `from` to `to`, counted from the root's end. */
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

#endif
